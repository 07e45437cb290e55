ARG PYTHON_IMAGE=python:3.12-slim

# Each download is kept in the build cache as soon as it ends, and these layers depend on the locks alone.
FROM ${PYTHON_IMAGE} AS dependencies
ARG PIP_INDEX_URL
ARG PIP_TRUSTED_HOST
ENV PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_NO_CACHE_DIR=1
WORKDIR /build
COPY ops/install-slowly ops/requirements.lock ops/requirements-build.lock ./
RUN --mount=type=cache,id=deepseek-search-mcp-wheels,target=/wheels \
    python -m venv --without-pip /opt/venv && sh install-slowly /opt/venv requirements.lock /wheels && \
    python -m venv --without-pip /opt/build && sh install-slowly /opt/build requirements-build.lock /wheels

FROM dependencies AS project
COPY pyproject.toml README.md LICENSE ./
COPY service service
RUN /opt/build/bin/python -m hatchling build -t wheel && \
    python -m pip --python /opt/venv install --no-index --no-deps --prefix /project dist/*.whl

# The tests of the limits, for the compose profile `test`.
FROM dependencies AS test
ARG PIP_INDEX_URL
ARG PIP_TRUSTED_HOST
COPY ops/requirements-dev.lock ./
RUN --mount=type=cache,id=deepseek-search-mcp-wheels,target=/wheels \
    sh install-slowly /opt/venv requirements-dev.lock /wheels
COPY --from=project /project /opt/venv
COPY --chown=65532:65532 pyproject.toml ./
COPY --chown=65532:65532 tests tests
ENV HYPOTHESIS_STORAGE_DIRECTORY=/tmp/hypothesis
USER 65532:65532
CMD ["/opt/venv/bin/pytest", "-p", "no:cacheprovider", "-n", "3", "tests/limits"]

FROM ${PYTHON_IMAGE} AS app
# The official image has no compiled standard library, so each health check and command would compile it again.
RUN python -m compileall -q -x '/(tests?|site-packages|idlelib|lib2to3)/' \
    "$(python -c 'import sysconfig; print(sysconfig.get_path("stdlib"))')"
COPY --from=dependencies /opt/venv /opt/venv
COPY --from=project /project /opt/venv
ENV PATH=/opt/venv/bin:$PATH MCP_BIND=0.0.0.0:8080 DSM_IMAGE=1 PYTHONUNBUFFERED=1
USER 65532:65532
EXPOSE 8080
HEALTHCHECK --interval=15s --timeout=5s --start-period=20s \
    CMD ["python", "-ISc", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8080); c.request('GET', '/healthz'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["deepseek-search-mcp"]
CMD ["serve"]
