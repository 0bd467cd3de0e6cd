package dev.laneway.runtime.config;

import dev.laneway.plugin.config.Secret;
import dev.laneway.plugin.config.Setting;
import java.lang.management.ManagementFactory;
import org.jspecify.annotations.Nullable;

/** The {@code storage} section. */
public record StorageConfig(
    @Setting(
            value = "A PostgreSQL URL, which any number of gateways may share; SQLite if absent.",
            env = "LANEWAY_STORAGE_URL")
        @Nullable Secret url,
    @Setting(value = "The PostgreSQL schema, which is created if missing.", byDefault = "laneway")
        String schema,
    @Setting("This node's name in the cluster; its process id and host if absent.")
        @Nullable String node) {

  public String resolveNodeName() {
    return node == null || node.isBlank() ? ManagementFactory.getRuntimeMXBean().getName() : node;
  }
}
