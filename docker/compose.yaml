# From the project's root: docker compose -f docker/compose.yaml up --build
# The log has the link to click. It carries the token that gives control.
name: quadscope
services:
  quadscope:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    image: quadscope
    ports:
      # Only this machine, unless QUADSCOPE_PUBLISH=0.0.0.0 lets the network in.
      - "${QUADSCOPE_PUBLISH:-127.0.0.1}:8080:8080"
    # Each is passed on if it is set.
    environment:
      - QUADSCOPE_TOKEN
      - QUADSCOPE_PUBLIC_URL
      - QUADSCOPE_ALLOW_HOST
      - QUADSCOPE_OPEN_CONTROL
      - QUADSCOPE_PRIVATE
      - QUADSCOPE_WATCH_TOKEN
      - QUADSCOPE_SCENE
      - QUADSCOPE_SET
    ulimits:
      nofile: 16384
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped
