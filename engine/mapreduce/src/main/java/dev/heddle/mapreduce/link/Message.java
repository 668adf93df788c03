package dev.heddle.mapreduce.link;

import dev.heddle.mapreduce.io.Split;
import dev.heddle.mapreduce.job.Counters;
import dev.heddle.mapreduce.job.Wire;
import dev.heddle.spi.shuffle.MapOutput;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.List;

/** What a master and a worker tell each other. Each starts with a byte for its kind. */
@SuppressWarnings("ArrayRecordComponent") // Messages are never compared.
public sealed interface Message {
  void write(DataOutputStream out) throws IOException;

  static Message read(DataInputStream in) throws IOException {
    int kind = in.readUnsignedByte();
    return switch (kind) {
      case 'A' ->
          new Assignment(
              in.readBoolean(),
              in.readInt(),
              in.readInt(),
              in.readInt(),
              Split.read(in),
              Node.read(in),
              Wire.readBytes(in),
              Wire.readText(in));
      case 'O' -> new Offer(in.readInt(), in.readInt(), Node.read(in), Wire.readBytes(in));
      case 'P' -> new Progress(in.readFloat(), in.readLong());
      case 'G' -> new Gathered();
      case 'L' -> new Lost(in.readInt(), in.readInt(), Wire.readText(in), Wire.readText(in));
      case 'D' -> new Done(Wire.readBytes(in), Counters.read(in), Wire.readTexts(in));
      case 'F' ->
          new Failed(Wire.readText(in), in.readBoolean(), in.readBoolean(), Wire.readTexts(in));
      default -> throw new IOException("a message is of the unknown kind " + kind);
    };
  }

  /**
   * To an idle worker: run this task.
   *
   * @param maps how many the job has
   * @param plan from the shuffle's coordinator, for a map
   * @param outputFile the path to write, in the output's file system; empty for none
   */
  record Assignment(
      boolean isMap,
      int index,
      int attempt,
      int maps,
      Split split,
      Node node,
      byte[] plan,
      String outputFile)
      implements Message {
    @Override
    public void write(DataOutputStream out) throws IOException {
      out.writeByte('A');
      out.writeBoolean(isMap);
      out.writeInt(index);
      out.writeInt(attempt);
      out.writeInt(maps);
      Split.write(out, split);
      node.write(out);
      Wire.writeBytes(out, plan);
      Wire.writeText(out, outputFile);
    }
  }

  /** To a reducer: a map's output is ready. */
  record Offer(int map, int attempt, Node node, byte[] status) implements Message, MapOutput {
    @Override
    public void write(DataOutputStream out) throws IOException {
      out.writeByte('O');
      out.writeInt(map);
      out.writeInt(attempt);
      node.write(out);
      Wire.writeBytes(out, status);
    }
  }

  /**
   * A worker's heartbeat.
   *
   * @param activity changes whenever its task does anything
   */
  record Progress(float fraction, long activity) implements Message {
    @Override
    public void write(DataOutputStream out) throws IOException {
      out.writeByte('P');
      out.writeFloat(fraction);
      out.writeLong(activity);
    }
  }

  /** From a reducer: it has every map's output. */
  record Gathered() implements Message {
    @Override
    public void write(DataOutputStream out) throws IOException {
      out.writeByte('G');
    }
  }

  /**
   * From a reducer: a map's output cannot be had.
   *
   * @param failedNode the one whose service hung or was gone; empty if only this output is at fault
   */
  record Lost(int map, int attempt, String cause, String failedNode) implements Message {
    @Override
    public void write(DataOutputStream out) throws IOException {
      out.writeByte('L');
      out.writeInt(map);
      out.writeInt(attempt);
      Wire.writeText(out, cause);
      Wire.writeText(out, failedNode);
    }
  }

  /** The task has succeeded, and its worker is idle. */
  record Done(byte[] status, Counters counters, List<String> keysRead) implements Message {
    @Override
    public void write(DataOutputStream out) throws IOException {
      out.writeByte('D');
      Wire.writeBytes(out, status);
      Counters.write(out, counters);
      Wire.writeTexts(out, keysRead);
    }
  }

  /**
   * The task has failed, and its worker is not to be used again.
   *
   * @param hopeless another attempt would fail too
   * @param refused the cause is the request, a setting or the input
   */
  record Failed(String cause, boolean hopeless, boolean refused, List<String> keysRead)
      implements Message {
    @Override
    public void write(DataOutputStream out) throws IOException {
      out.writeByte('F');
      Wire.writeText(out, cause);
      out.writeBoolean(hopeless);
      out.writeBoolean(refused);
      Wire.writeTexts(out, keysRead);
    }
  }
}
