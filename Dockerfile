# The steps of `./run package`, and then that package on a bare system. See docs/server.md.
# For GPUs, TOOLKIT names an image that has the CUDA toolkit. This one has none.
ARG TOOLKIT=debian:12
FROM $TOOLKIT AS toolkit
ARG TOOLKIT
RUN mkdir /cuda /cublas && if [ "$TOOLKIT" != debian:12 ]; then \
  cp -a /usr/local/cuda/. /cuda && cp -a /cuda/lib64/libcublas*.so.* /cublas; fi

FROM debian:12 AS build
COPY --from=toolkit /cuda /usr/local/cuda
COPY . /troupe
# The build leaves the kernels out if it cannot use the toolkit, which must not pass unnoticed.
RUN PATH=/usr/local/cuda/bin:$PATH /troupe/run package \
  && { [ -z "$(ls /usr/local/cuda)" ] || grep --quiet nv_fatbin /troupe/build/bin/troupe; }

FROM debian:12-slim
COPY --from=toolkit /cublas /usr/local/lib
COPY --from=build /troupe/build/package/*.deb /tmp/
RUN ldconfig \
  && apt-get update \
  && apt-get install --yes --no-install-recommends /tmp/*.deb \
  && rm -rf /tmp/*.deb /var/lib/apt/lists/* \
  && useradd --system troupe \
  && install --directory --owner troupe /models
USER troupe
ENV HF_HOME=/models XDG_STATE_HOME=/models/state TROUPE_HOST=0.0.0.0
# By this, a container that is given GPUs also gets the host's driver.
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility
VOLUME /models
EXPOSE 8000
ENTRYPOINT ["troupe"]
CMD ["serve"]
