# From the checkout's top folder: docker build -f deploy/Dockerfile -t webhunter .
FROM python:3.13-slim

RUN apt-get update \
    && apt-get install -y --no-install-recommends redis-server \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --system --uid 10001 --create-home --home-dir /data webhunter

WORKDIR /opt/webhunter
COPY requirements/run.txt requirements/
RUN pip install --no-cache-dir -r requirements/run.txt
COPY pyproject.toml README.md ./
COPY crawler crawler
COPY workers workers
COPY deploy deploy
RUN pip install --no-cache-dir --no-deps .

USER 10001
WORKDIR /data
ENV WEBHUNTER_HOME=/data
ENTRYPOINT ["webhunter"]
CMD ["worker"]
