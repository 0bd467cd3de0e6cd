package dev.laneway.server;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.codec.http.HttpServerCodec;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** The listening socket. It installs the HTTP handlers on each accepted connection. */
final class ServerSocketListener {
  private final GatewayConfig config;
  private final EventLoop eventLoop;
  private final ServerContext serverContext;
  private volatile int port;
  private volatile @Nullable Channel serverChannel;

  ServerSocketListener(GatewayConfig config, EventLoop eventLoop, ServerContext serverContext) {
    this.config = config;
    this.eventLoop = eventLoop;
    this.serverContext = serverContext;
  }

  /** Binds the port without accepting connections. */
  void bindPort() throws ListenException {
    ChannelFuture bindFuture =
        new ServerBootstrap()
            .group(eventLoop)
            .channel(NioServerSocketChannel.class)
            .option(ChannelOption.AUTO_READ, false)
            .childHandler(
                new ChannelInitializer<>() {
                  @Override
                  protected void initChannel(Channel channel) {
                    var inboundLimiter = new InboundByteLimiter(serverContext);
                    channel
                        .pipeline()
                        .addLast(
                            inboundLimiter,
                            new HttpServerCodec(),
                            new BodyAggregator(serverContext.limits().maxBodyBytes()),
                            new HttpConnection(serverContext, inboundLimiter));
                    serverContext.connections().addAnonymous(channel);
                  }
                })
            .bind(config.getBindHost(), config.port())
            .awaitUninterruptibly();
    if (!bindFuture.isSuccess()) {
      throw new ListenException(
          ("Cannot listen on %s port %d: %s. If another process is using the port, stop it or"
                  + " choose another with --port or gateway.port; otherwise check gateway.bind.")
              .formatted(
                  config.getBindHost(),
                  config.port(),
                  requireNonNullElse(
                      bindFuture.cause().getMessage(), "the address cannot be resolved")),
          bindFuture.cause());
    }
    serverChannel = bindFuture.channel();
    port = ((InetSocketAddress) bindFuture.channel().localAddress()).getPort();
  }

  void startAccepting() {
    requireNonNull(serverChannel, "bindPort has not been called").config().setAutoRead(true);
  }

  int getPort() {
    return port;
  }

  String getUrl() {
    return (config.publicUrl() == null
            ? "http://" + config.getLocalHost() + ":" + port
            : OriginValidator.toOrigin(config.publicUrl()))
        + "/";
  }
}
