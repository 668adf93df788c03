package dev.heddle.hadoop.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.config.SecuritySettings;
import java.net.URI;
import java.net.URL;
import org.apache.hadoop.security.authentication.client.AuthenticatedURL;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.junit.jupiter.api.Test;

class LiveLogAccessTest extends NodeFixture {
  @Test
  void hadoopsHttpClientIsKnownByItsUsersName() throws Exception {
    settings.put(SecuritySettings.ACLS.key(), "true");
    settings.put("yarn.scheduler.capacity.root.acl_administer_queue", "nobody");
    startCluster();
    ContainerId id = start(launch("true"));
    end(id);
    String path = "/ws/v1/node/containers/" + id + "/logs";
    URL logs = URI.create("http://" + nodeId + path).toURL();
    AuthenticatedURL.Token cookie = new AuthenticatedURL.Token();
    assertThat(new AuthenticatedURL().openConnection(logs, cookie).getResponseCode())
        .isEqualTo(200);
    assertThat(get(path).statusCode()).isEqualTo(403);
  }
}
