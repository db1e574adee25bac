# Put POSTGRES_PASSWORD and CROWDCODE_ADMIN_KEY in .env, then: docker compose up --build --scale crowdcode=3
services:
  crowdcode:
    build: .
    restart: unless-stopped
    stop_grace_period: 30s
    environment:
      CROWDCODE_DATABASE_URL: postgresql://crowdcode@postgres/crowdcode
      PGPASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD to a long random value}
      CROWDCODE_ADMIN_KEY: ${CROWDCODE_ADMIN_KEY:?set CROWDCODE_ADMIN_KEY to a long random value}
      CROWDCODE_PUBLIC_URL: ${CROWDCODE_PUBLIC_URL:-}
      CROWDCODE_ALLOW_PRIVATE_ADDRESSES: ${CROWDCODE_ALLOW_PRIVATE_ADDRESSES:-}
      CROWDCODE_REQUESTS_PER_SECOND: ${CROWDCODE_REQUESTS_PER_SECOND:-}
      CROWDCODE_COMPUTE_PROCESSES: ${CROWDCODE_COMPUTE_PROCESSES:-}
      CROWDCODE_LOG_LEVEL: ${CROWDCODE_LOG_LEVEL:-}
      FORWARDED_ALLOW_IPS: "*" # only the proxy can reach the replicas
    depends_on:
      postgres:
        condition: service_healthy

  proxy:
    image: nginx:1.28-alpine
    restart: unless-stopped
    ports:
      - ${CROWDCODE_LISTEN:-127.0.0.1:8000}:8000
    volumes:
      - ./deploy/nginx.conf:/etc/nginx/conf.d/default.conf:ro
    depends_on:
      - crowdcode

  postgres:
    image: postgres:17-alpine
    restart: unless-stopped
    environment:
      POSTGRES_USER: crowdcode
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD to a long random value}
    command: ["postgres", "-c", "max_connections=300"]
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: ["CMD", "pg_isready", "--host=127.0.0.1", "--username=crowdcode"]
      interval: 2s
      retries: 30

volumes:
  postgres:
