package com.example.express;

import dev.heddle.spi.InvalidSettingException;
import dev.heddle.spi.PluginSettings;
import dev.heddle.spi.policy.Policy;
import dev.heddle.spi.policy.PolicyProvider;

/** Selected by setting {@code yarn.resourcemanager.scheduler.class} to {@code express}. */
public final class ExpressProvider implements PolicyProvider {
  static final String PERCENT = "example.express.percent";

  @Override
  public String name() {
    return "express";
  }

  @Override
  public Policy create(PluginSettings settings) {
    String percent = settings.get(PERCENT).orElse("25");
    if (!percent.matches("100|[1-9][0-9]?")) {
      throw new InvalidSettingException(
          PERCENT, "'" + percent + "' is not a whole number from 1 to 100");
    }
    return new ExpressPolicy(Integer.parseInt(percent));
  }
}
