# From the project's root: docker build -f docker/Dockerfile -t quadscope .
# BASE only builds. The image starts empty, and holds the program with the files that it needs from there.
ARG BASE=debian:bookworm-slim
# Any image that has /bin/micromamba.
ARG MICROMAMBA=mambaorg/micromamba

FROM ${MICROMAMBA} AS micromamba

FROM ${BASE} AS build
WORKDIR /src
RUN apt-get update -qq && apt-get install -y -qq --no-install-recommends busybox ca-certificates
COPY --from=micromamba /bin/micromamba /usr/local/bin/
COPY scripts/install-toolchain scripts/
RUN scripts/install-toolchain /opt/toolchain
ENV PATH=/opt/toolchain/bin:$PATH
COPY scripts/setup scripts/
COPY package.json package-lock.json .npmrc ./
RUN scripts/setup
COPY . .
RUN TARGET=quadscope scripts/build release \
    && cmake --install build/release --component server --strip --prefix /image/usr \
    && docker/add-runtime /image

FROM scratch
COPY --from=build /image /
USER 65534:65534
ENV PATH=/usr/bin QUADSCOPE_HOST=0.0.0.0 QUADSCOPE_PORT=8080
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=3s \
    CMD busybox wget -q -Y off -O /dev/null "http://127.0.0.1:${QUADSCOPE_PORT}/healthz"
ENTRYPOINT ["quadscope"]
CMD ["serve"]
