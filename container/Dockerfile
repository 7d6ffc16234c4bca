# The grader and its pinned packages. The course itself is mounted when it runs: see compose.yaml.
FROM python:3.11-slim-bookworm

RUN apt-get update \
    && apt-get install --yes --no-install-recommends libseccomp2 \
    && rm -rf /var/lib/apt/lists/*

COPY requirements.txt /tmp/initlab/
RUN pip install --no-cache-dir -r /tmp/initlab/requirements.txt

# Assignment 7 needs PyTorch: set this to 2.13.0.
ARG TORCH=""
RUN if [ -n "$TORCH" ]; then \
    pip install --no-cache-dir --index-url https://download.pytorch.org/whl/cpu "torch==$TORCH"; fi

# The source is lent for this one step, so that no copy of it lies where students' code could look.
RUN --mount=type=bind,target=/tmp/source pip install --no-cache-dir --no-deps /tmp/source \
    && python -c "import matplotlib.pyplot"

WORKDIR /course
ENTRYPOINT ["autograder"]
