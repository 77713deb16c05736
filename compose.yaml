x-lab: &lab
  build: .
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  environment:
    # Passed on when they are set.
    - DESCENT_LAB_PUBLIC_URL
    - DESCENT_LAB_WORKERS
    - DESCENT_LAB_CORS_ORIGINS
  logging:
    options: { max-size: 10m, max-file: "2" }

services:
  lab:
    <<: *lab
    ports: ["${PORT:-8000}:8000"]

  # docker compose --profile replicas up nginx
  replica-1: &replica
    <<: *lab
    profiles: [replicas]
  replica-2: *replica
  nginx:
    image: nginx:stable-alpine
    profiles: [replicas]
    ports: ["${PORT:-8000}:8080"]
    volumes: ["./deploy/nginx.conf:/etc/nginx/nginx.conf:ro"]
    user: nginx
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    restart: unless-stopped
    depends_on:
      replica-1: { condition: service_healthy }
      replica-2: { condition: service_healthy }
