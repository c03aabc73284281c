# An origin, NATS, two edges and nginx. From the project's root:
#   export NATS_TOKEN=$(openssl rand -hex 16)
#   docker compose -f docker/compose.edges.yaml up --build
# The origin's log has the link to click. It carries the token that gives control.
name: quadscope-edges

x-confined: &confined
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  ulimits:
    nofile: 65536

# A variable without a value is passed on if it is set.
x-shared: &shared
  QUADSCOPE_NATS: nats://${NATS_TOKEN:?set it to a secret for the broker}@nats:4222
  # The broker's port is not published, so its traffic stays on this host's bridge network.
  QUADSCOPE_NATS_PLAINTEXT: "true"
  QUADSCOPE_PUBLIC_URL:
  QUADSCOPE_ALLOW_HOST:

x-edge: &edge
  <<: *confined
  image: quadscope
  pull_policy: never
  command: edge
  environment: *shared
  depends_on: [origin]

services:
  nats:
    <<: *confined
    image: nats:2-alpine
    user: "65534:65534"
    command: [--auth, "${NATS_TOKEN:-}"]

  origin:
    <<: *confined
    build:
      context: ..
      dockerfile: docker/Dockerfile
    image: quadscope
    environment:
      <<: *shared
      QUADSCOPE_TOKEN:
      QUADSCOPE_OPEN_CONTROL:
      QUADSCOPE_PRIVATE:
      QUADSCOPE_WATCH_TOKEN:
      QUADSCOPE_SCENE:
      QUADSCOPE_SET:
    depends_on: [nats]

  edge-1: *edge
  edge-2: *edge

  nginx:
    <<: *confined
    image: nginx:stable-alpine
    user: "65534:65534"
    volumes:
      - ./nginx-edges.conf:/etc/nginx/nginx.conf:ro
    tmpfs: ["/tmp:mode=1777"]
    ports:
      # Only this machine, unless QUADSCOPE_PUBLISH=0.0.0.0 lets the network in.
      - "${QUADSCOPE_PUBLISH:-127.0.0.1}:8080:8080"
    # nginx looks the edges' addresses up only as it starts.
    depends_on:
      edge-1: { condition: service_started, restart: true }
      edge-2: { condition: service_started, restart: true }
