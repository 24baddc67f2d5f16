# The daemon alone. Build from the repository's root: docker build -f docker/Dockerfile .
FROM python:3.12-slim AS build
WORKDIR /source
COPY pyproject.toml README.md ./
COPY schema schema
COPY extractors extractors
COPY graph graph
COPY api api
RUN python -m venv /opt/everwhen && /opt/everwhen/bin/pip install --no-cache-dir .

FROM python:3.12-slim
RUN useradd --create-home --uid 1000 everwhen \
    && install --directory --owner everwhen --group everwhen --mode 700 /data /cache
COPY --from=build /opt/everwhen /opt/everwhen
# Inside a container, loopback is out of reach even for a published port.
ENV PATH=/opt/everwhen/bin:$PATH \
    EVERWHEN_HOME=/data \
    EVERWHEN_CACHE=/cache \
    EVERWHEN_DAEMON_BIND=0.0.0.0 \
    EVERWHEN_DAEMON_PORT=7690 \
    EVERWHEN_DAEMON_IDLE_MINUTES=0 \
    MALLOC_ARENA_MAX=2
USER everwhen
WORKDIR /home/everwhen
VOLUME ["/data", "/cache"]
EXPOSE 7690
HEALTHCHECK --interval=30s --timeout=20s --start-period=180s \
    CMD everwhen status --json | grep -q '"graph_up": true'
ENTRYPOINT ["everwhen"]
CMD ["serve"]
