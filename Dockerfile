ARG BASE=python:3.11-slim-bookworm

FROM ${BASE} AS build
WORKDIR /source
COPY requirements/run.txt .
RUN python3 -m venv /opt/lab \
    && /opt/lab/bin/pip install --no-cache-dir --require-hashes -r run.txt
COPY pyproject.toml README.md LICENSE ./
COPY app app
COPY static static
COPY templates templates
RUN /opt/lab/bin/pip install --no-cache-dir --no-deps .

FROM ${BASE}
COPY --from=build /opt/lab /opt/lab
ENV PATH=/opt/lab/bin:$PATH \
    NUMBA_CACHE_DIR=/var/cache/descent-lab \
    MPLCONFIGDIR=/var/cache/descent-lab/matplotlib \
    DESCENT_LAB_HOST=0.0.0.0 \
    DESCENT_LAB_PORT=8000 \
    DESCENT_LAB_IN_CONTAINER=1
RUN useradd --uid 10001 --no-create-home lab \
    && install -d -o lab "$NUMBA_CACHE_DIR"
USER 10001
RUN python3 -c "import descent_lab; descent_lab.run({}).export('png')"
# The caches stay writable: the kernel is compiled again on another processor, and Matplotlib
# ignores a folder that it cannot write to.
VOLUME ["/var/cache/descent-lab", "/tmp"]
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=5s --start-period=90s CMD ["python3", "-c", \
    "import http.client as h, os; c = h.HTTPConnection('127.0.0.1', os.environ['DESCENT_LAB_PORT']); c.request('GET', '/healthz'); assert c.getresponse().status == 200"]
CMD ["descent-lab", "serve"]
