FROM python:3.11-slim AS build
WORKDIR /source
COPY pyproject.toml constraints.txt README.md ./
COPY app app
COPY migrations migrations
RUN python -m venv /opt/crowdcode && /opt/crowdcode/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM python:3.11-slim
COPY --from=build /opt/crowdcode /opt/crowdcode
RUN useradd --create-home --uid 10001 crowdcode && install --directory --owner crowdcode /data
ENV PATH=/opt/crowdcode/bin:$PATH CROWDCODE_DATABASE_URL=sqlite:////data/crowdcode.db
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/ready', timeout=4)"]
CMD ["crowdcode", "serve", "--host", "0.0.0.0"]
