package dev.heddle.resourcemanager;

import dev.heddle.config.Config;
import dev.heddle.config.SecuritySettings;
import dev.heddle.protocol.ApplicationReport;
import dev.heddle.resourcemanager.Permissions.Right;
import org.jspecify.annotations.Nullable;

/**
 * The access lists that are not the queues'.
 *
 * @param administrators null if the setting is not there
 */
record AccessRules(boolean enabled, @Nullable AccessList administrators) {
  static AccessRules of(Config config) {
    String key = SecuritySettings.ADMINISTRATORS.key();
    return new AccessRules(
        config.get(SecuritySettings.ACLS),
        config.forPlugins().getUntrimmed(key).map(AccessList::parse).orElse(null));
  }

  boolean isAdministrator(User user) {
    return administrators != null && administrators.lists(user);
  }

  /** Whoever may change an application may see it. */
  boolean grant(User user, Right right, ApplicationReport application) {
    return application.user().equals(user.user())
        || isAdministrator(user)
        || AccessList.parse(application.modifyAcl()).lists(user)
        || (right == Right.VIEW && AccessList.parse(application.viewAcl()).lists(user));
  }
}
