# The grader and its pinned packages. The course itself is mounted when it runs: see compose.yaml.
FROM debian:bookworm-slim AS packages

RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates libseccomp2 python3-venv \
    && rm -rf /var/lib/apt/lists/* \
    && python3 -m venv /opt/grader
ENV PATH=/opt/grader/bin:$PATH LANG=C.UTF-8

COPY requirements.txt /tmp/
RUN pip install --no-cache-dir -r /tmp/requirements.txt

# Three assignments need PyTorch. Its own index has the CPU build, and PyPI several GB of CUDA.
ARG TORCH=2.13.0
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
RUN if [ -n "$TORCH" ]; then \
    pip install --no-cache-dir --no-deps --index-url "$TORCH_INDEX" "torch==$TORCH" \
    && pip install --no-cache-dir -c /tmp/requirements.txt "torch==$TORCH"; fi

# A course made by `initlab new` has the grader in container/grader. The source stays in this stage.
FROM packages AS grader
COPY . /tmp/source
RUN cd /tmp/source && if [ -d container/grader ]; then cd container/grader; fi \
    && pip install --no-cache-dir --no-deps --no-build-isolation --prefix /tmp/grader . \
    && rm -rf /tmp/grader/lib/python3*/site-packages/initlab /tmp/grader/bin/initlab

# Like the package initlab, anyinit holds answers.
FROM packages
RUN pip uninstall --yes anyinit && python -c "import matplotlib.pyplot"
COPY --from=grader /tmp/grader /opt/grader

# Where Docker's Linux has no Landlock, students' code runs as a user who owns nothing. That user
# cannot pass through /private to the course, or write anywhere but in a folder of its own.
RUN mkdir -m 700 /private && chmod 711 /tmp /var/tmp /run/lock
ENV AUTOGRADER_OWN_USER=1

WORKDIR /private/course
ENTRYPOINT ["autograder"]
