Heddle is under the Apache License 2.0, which is in the file LICENSE. It comes with the libraries
below, in lib/ and hadoop/. Each is unchanged, with whatever licence and notice files its authors put
in its META-INF, and is under the licence that its pom states. Where several are listed, see the
library's own site for how they apply. adapters/heddle-shuffle-hadoop.jar holds a copy of Netty
under another package name.
<#list dependencyMap as entry>
<#assign library = entry.getKey()>

${library.groupId}:${library.artifactId}:${library.version}
<#if library.organization?? && library.organization.name??>
  By:      ${library.organization.name}
</#if>
<#if library.url??>
  Site:    ${library.url}
</#if>
<#list library.licenses as license>
  Licence: ${license.name}<#if license.url??>, ${license.url}</#if>
</#list>
</#list>
