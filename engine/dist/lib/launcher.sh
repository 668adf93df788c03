# What a checkout's ./heddle and the tarball's bin/heddle share. Each sources this with its own
# arguments, having set `root`, the folder with plugins/ and examples/, and `jar`.

fail() {
  echo "heddle: $1" >&2
  exit 1
}

if [[ -n ${JAVA_HOME:-} ]]; then
  java=$JAVA_HOME/bin/java
  [[ -x $java ]] || fail "JAVA_HOME is $JAVA_HOME, which has no bin/java; point it at JDK 17 or later"
else
  java=$(command -v java) || fail "Java is missing; install JDK 17 or later, or set JAVA_HOME"
fi
java=$(readlink -f -- "$java")
jdk=${java%/bin/java}
# Agrona and JCTools use sun.misc.Unsafe, of which JDK 24 and later would warn.
options=(-Dsun.misc.unsafe.memory.access=allow "-Dheddle.home=$root")
[[ -d ${TMPDIR:-} ]] && options+=("-Djava.io.tmpdir=$TMPDIR")

# In the C locale, Java would turn every character outside ASCII in an argument into a '?'.
case ${LC_ALL:-${LC_CTYPE:-${LANG:-C}}} in
  C | POSIX) if [[ -n ${LC_ALL:-} ]]; then export LC_ALL=C.UTF-8; else export LC_CTYPE=C.UTF-8; fi ;;
  # A locale that is not installed acts as C.
  *) [[ $(locale charmap 2>/dev/null) != ANSI_X3.4-1968 ]] || export LC_ALL=C.UTF-8 ;;
esac

arguments=("$@")
command=${1:-}
[[ $command == --conf ]] && command=${3:-}
[[ $command == --conf=* ]] && command=${2:-}
archive_name=${jdk//\//_}.jsa
# MapReduce has an archive of its own, so that no other command waits for it to be made.
[[ $command == mr ]] && archive_name=${archive_name%.jsa}.mr.jsa

require_java_17() {
  local version
  # Reading the JDK's own record saves starting it.
  [[ -r $jdk/release && $(<"$jdk/release") =~ JAVA_VERSION=\"([0-9]+) ]] && ((BASH_REMATCH[1] >= 17)) && return
  version=$("$java" -version 2>&1) || fail "$java does not start; install JDK 17 or later"
  [[ $version =~ version\ \"([0-9]+) ]] && ((BASH_REMATCH[1] >= 17)) ||
    fail "$java is older than Java 17; install JDK 17 or later, or point JAVA_HOME at one"
}

lacks_archive() {
  [[ ! -e $archive || $java -nt $archive || $jdk/lib/modules -nt $archive ]]
}

# Runs a command on no cluster, and lists in a file the classes that it loads.
rehearse() {
  env -u YARN_CONF_DIR -u HADOOP_CONF_DIR "$java" "${options[@]}" -XX:TieredStopAtLevel=1 \
    "-XX:DumpLoadedClassList=$1" -jar "$jar" "${@:2}"
}

# Newer JDKs number each list's classes from 0, so the numbers go when lists are joined.
rehearse_mapreduce() {
  rehearse "$1/client" mr wordcount "$root/LICENSE" "$1/out" \
    -D "mapred.child.java.opts=\"-XX:DumpLoadedClassList=$1/worker\"" &&
    rehearse "$1/settings" config check "$root/examples/traces/today" &&
    sed 's/ id: [0-9]*$//' "$1"/{client,worker,settings} | awk '!seen[$0]++' >"$1/all"
}

# Archives the classes that a job loads, to shorten start-up. If that fails, an empty file says so.
make_archive() {
  local lists=$archive.lists
  rm -rf "$lists"
  mkdir "$lists"
  if [[ $command == mr ]]; then rehearse_mapreduce "$lists"; else rehearse "$lists/all" run -n 2 -- echo; fi &&
    "$java" -Xshare:dump "-XX:SharedClassListFile=$lists/all" "-XX:SharedArchiveFile=$archive.new" \
      -cp "$jar" || : >"$archive.new"
  mv -f "$archive.new" "$archive"
  rm -rf "$lists"
} >/dev/null 2>&1

# Becomes the JVM, with `archive` if that names one.
launch() {
  local extra
  if [[ -s $archive ]]; then
    options+=("-XX:SharedArchiveFile=$archive" "-Dheddle.archive=$archive" -Xlog:disable)
  fi
  case $command in
    rm | nm | relay | replay) ;;
    # These are over, or only waiting, before the optimising compiler would pay.
    *) options+=(-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData) ;;
  esac
  if [[ $command == @(rm|relay) ]]; then
    # Left alone, the compiler builds the long path of a message anew from each step of it, and
    # keeps a core busy for the first minute of a large cluster.
    options+=(-XX:FreqInlineSize=60 -XX:InlineSmallCode=800 -XX:MaxInlineLevel=8)
  fi
  if [[ $command == rm ]]; then
    # The scheduler mostly waits for memory, so it gains from huge pages, on the heap and off it.
    export GLIBC_TUNABLES=${GLIBC_TUNABLES:-glibc.malloc.hugetlb=1}
    grep -qs '\[madvise\]' /sys/kernel/mm/transparent_hugepage/enabled && options+=(-XX:+UseTransparentHugePages)
  fi
  read -r -a extra <<<"${HEDDLE_OPTS:-}"
  exec "$java" "${options[@]}" "${extra[@]}" -jar "$jar" "${arguments[@]}"
}
