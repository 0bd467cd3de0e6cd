FROM eclipse-temurin:25-jdk AS build
RUN apt-get update && apt-get install -y --no-install-recommends curl unzip
WORKDIR /src
COPY . .
RUN ./mvnw --batch-mode -Dquick -Dmaven.test.skip -Dmaven.javadoc.skip -Pdist -pl packaging -am package \
    && mv packaging/target/unpacked/laneway-* /opt/laneway

FROM debian:stable-slim
RUN useradd --system --uid 10001 --home-dir /var/lib/laneway laneway \
    && install -d -o laneway -m 700 /var/lib/laneway
COPY --from=build /opt/laneway /opt/laneway
ENV PATH=/opt/laneway/bin:$PATH LANEWAY_STATE_DIR=/var/lib/laneway LANG=C.UTF-8
# The AOT caches depend on the jars' modification times, which COPY may not preserve.
RUN laneway --train-cache >/dev/null && chmod a+r /opt/laneway/lib/*.aot
USER laneway
WORKDIR /var/lib/laneway
VOLUME /var/lib/laneway
EXPOSE 18789
ENTRYPOINT ["laneway"]
CMD ["gateway", "--bind", "lan"]
