package dev.laneway.support;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;

/** A TLS client context that trusts additional certificate authorities. */
public record TlsTrust(SSLContext context, X509TrustManager trustManager) {
  /** Trusts {@code certificates} and the Java runtime's authorities. */
  public static TlsTrust of(List<X509Certificate> certificates) {
    try {
      KeyStore authorities = KeyStore.getInstance(KeyStore.getDefaultType());
      authorities.load(null, null);
      List<X509Certificate> trusted = new ArrayList<>(certificates);
      trusted.addAll(List.of(createTrustManager(null).getAcceptedIssuers()));
      for (int i = 0; i < trusted.size(); i++) {
        authorities.setCertificateEntry("authority-" + i, trusted.get(i));
      }
      X509TrustManager trustManager = createTrustManager(authorities);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, new TrustManager[] {trustManager}, null);
      return new TlsTrust(context, trustManager);
    } catch (GeneralSecurityException | IOException e) {
      throw new IllegalStateException("cannot create the TLS context: " + e.getMessage(), e);
    }
  }

  /** A null {@code authorities} selects the Java runtime's trust store. */
  private static X509TrustManager createTrustManager(@Nullable KeyStore authorities)
      throws GeneralSecurityException {
    var factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    factory.init(authorities);
    return (X509TrustManager) factory.getTrustManagers()[0];
  }
}
