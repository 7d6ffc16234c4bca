#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the image.
set -euo pipefail
umask 022
root=${AUTOGRADER_ROOT:-/autograder}
runtime=$root/runtime

# Students' code needs the grader's code too, and source/ is closed to it.
mkdir -p "$runtime"
cp -R "$root/source/grader" "$runtime/"

if [ -z "${AUTOGRADER_PYTHON:-}" ]; then
  if ! ldconfig -p | grep libseccomp.so >/dev/null || ! python3 -m pip --version; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq libseccomp2 python3-pip
  fi
  # Gradescope's harness depends on the image's python3, which therefore stays as it is.
  # uv finds the Python that the pins are for, or downloads it.
  python3 -m pip install --quiet --target "$runtime/uv" uv
  export UV_PYTHON_INSTALL_DIR=$runtime/python UV_NO_CACHE=1
  "$runtime/uv/bin/uv" venv --python "$(cat "$root/source/python-version")" "$runtime/venv"
  install=("$runtime/uv/bin/uv" pip install --python "$runtime/venv" --no-deps --compile-bytecode)
  # PyPI's PyTorch is the CUDA build, which does not start without several GB of libraries.
  pytorch='^torch(vision|audio)?=='
  grep -Ev "$pytorch" "$root/source/requirements.txt" | "${install[@]}" -r -
  for pin in $(grep -E "$pytorch" "$root/source/requirements.txt"); do
    "${install[@]}" --index-url "${AUTOGRADER_TORCH_INDEX:-https://download.pytorch.org/whl/cpu}" "$pin"
  done
fi

bash "$root/source/run_autograder" --verify
