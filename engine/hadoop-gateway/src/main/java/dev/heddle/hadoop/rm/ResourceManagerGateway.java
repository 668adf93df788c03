package dev.heddle.hadoop.rm;

import dev.heddle.config.Config;
import dev.heddle.config.HadoopJars;
import dev.heddle.config.HadoopSettings;
import dev.heddle.config.ResourceType;
import dev.heddle.hadoop.RpcServer;
import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.LaunchContext;
import dev.heddle.protocol.internal.ClusterKeys;
import dev.heddle.protocol.internal.HadoopLaunch;
import dev.heddle.resourcemanager.Gateway;
import dev.heddle.resourcemanager.GatewayAccess;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.yarn.api.ApplicationClientProtocol;
import org.apache.hadoop.yarn.api.ApplicationConstants;
import org.apache.hadoop.yarn.api.ApplicationMasterProtocol;
import org.apache.hadoop.yarn.api.records.ResourceTypeInfo;
import org.apache.hadoop.yarn.server.api.ResourceManagerAdministrationProtocol;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serves Hadoop's client, master and administration protocols. */
public final class ResourceManagerGateway implements Gateway {
  private static final Logger log = LoggerFactory.getLogger(ResourceManagerGateway.class);

  /** No call holds a handler for longer than the scheduler or the ledger takes to answer. */
  private static final int HANDLERS = 16;

  private static final int ADMIN_HANDLERS = 2;

  @Override
  public Runnable serve(GatewayAccess manager, Config config, ClusterKeys keys) {
    ResourceUtils.reinitializeResources(
        manager.resourceTypes().stream()
            .map(name -> ResourceTypeInfo.newInstance(name, ResourceType.units(config, name)))
            .toList());
    Reports reports = new Reports(manager, config, keys);
    Administration administration = new Administration(manager, config);
    List<RpcServer> servers = new ArrayList<>();
    Runnable stop = () -> servers.forEach(RpcServer::close);
    try {
      servers.add(
          RpcServer.start(
              config,
              HadoopSettings.SCHEDULER_ADDRESS,
              keys,
              ApplicationMasterProtocol.class,
              Calls.serve(ApplicationMasterProtocol.class, new MasterService(manager, keys)),
              MasterTokens.secrets(keys),
              HANDLERS));
      servers.add(
          RpcServer.start(
              config,
              HadoopSettings.CLIENT_ADDRESS,
              keys,
              ApplicationClientProtocol.class,
              Calls.serve(
                  ApplicationClientProtocol.class,
                  new Submissions(manager, keys),
                  new Listings(manager, reports),
                  new ClusterViews(manager),
                  new QueueViews(manager, reports)),
              null,
              HANDLERS));
      servers.add(
          RpcServer.start(
              config,
              HadoopSettings.ADMIN_ADDRESS,
              keys,
              ResourceManagerAdministrationProtocol.class,
              Calls.serve(ResourceManagerAdministrationProtocol.class, administration),
              null,
              ADMIN_HANDLERS));
    } catch (RuntimeException e) {
      stop.run();
      throw e;
    }
    log.info(
        "Serving Hadoop's masters at port {}, its clients at {} and its administration at {}; user names are not authenticated",
        servers.get(0).port(),
        servers.get(1).port(),
        servers.get(2).port());
    return stop;
  }

  @Override
  public void equipMaster(
      AttemptId attempt, LaunchContext submitted, LaunchContext.Builder launch, ClusterKeys keys) {
    byte[] tokens = HadoopJars.within(this, () -> MasterTokens.addedTo(submitted, attempt, keys));
    launch
        .secretFile(HadoopLaunch.TOKEN_FILE, tokens)
        .environment(
            ApplicationConstants.APPLICATION_WEB_PROXY_BASE_ENV,
            Reports.proxyPath(attempt.applicationId()));
  }
}
