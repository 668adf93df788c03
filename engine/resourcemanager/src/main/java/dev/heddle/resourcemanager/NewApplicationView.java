package dev.heddle.resourcemanager;

import dev.heddle.spi.policy.Submission;
import java.util.List;
import java.util.Optional;

/** A submission as a policy sees it. */
record NewApplicationView(String user, List<String> groups, Optional<String> queue, String name)
    implements Submission {}
