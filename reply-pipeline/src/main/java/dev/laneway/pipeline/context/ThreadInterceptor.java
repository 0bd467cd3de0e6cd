package dev.laneway.pipeline.context;

import dev.laneway.pipeline.api.settings.InterceptorChain;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.InboundMessage.Quote;
import dev.laneway.plugin.channel.ThreadHistory;
import dev.laneway.plugin.channel.ThreadHistory.Post;
import dev.laneway.plugin.spi.InterceptedText;
import dev.laneway.plugin.spi.MessageOrigin;
import dev.laneway.store.model.AccountId;
import java.util.Optional;
import java.util.stream.Gatherers;

/** Passes a fetched thread through the interceptors, off the writer thread. */
final class ThreadInterceptor {
  private final InterceptorChain chain;
  private final AccountId account;
  private final Address address;

  private ThreadInterceptor(InterceptorChain chain, AccountId account, Address address) {
    this.chain = chain;
    this.account = account;
    this.address = address;
  }

  /** Returns {@code thread} without the texts that an interceptor rejects. */
  static ThreadHistory interceptThread(
      InterceptorChain chain, AccountId account, Address address, ThreadHistory thread) {
    if (!chain.interceptsKind(InterceptedText.Kind.THREAD_HISTORY)
        && !chain.interceptsKind(InterceptedText.Kind.FILE_NAME)
        && !chain.interceptsKind(InterceptedText.Kind.SENDER_NAME)) {
      return thread;
    }
    var interceptor = new ThreadInterceptor(chain, account, address);
    // Concurrent calls make a hanging interceptor cost one timeout, not one for each reply.
    return new ThreadHistory(
        thread.title().flatMap(interceptor::interceptQuote),
        thread.root().flatMap(interceptor::interceptPost),
        thread.replies().stream()
            .gather(Gatherers.mapConcurrent(64, interceptor::interceptPost))
            .flatMap(Optional::stream)
            .toList());
  }

  private Optional<Post> interceptPost(Post post) {
    return interceptQuote(post.content())
        .map(content -> new Post(post.id(), post.sentAt(), content));
  }

  private Optional<Quote> interceptQuote(Quote quote) {
    var origin =
        new MessageOrigin(
            account.channel(),
            account.name(),
            address.chat(),
            account.qualifySenderId(quote.sender().id()));
    try {
      return Optional.of(chain.interceptQuote(InterceptedText.Kind.THREAD_HISTORY, quote, origin));
    } catch (InterceptorChain.RejectedTextException _) {
      return Optional.empty();
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      return Optional.empty();
    }
  }
}
