package whytest;

import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.List;

/** The socket to whytest. Its users hold {@link #LOCK}. Once whytest has gone, messages are dropped. */
final class Channel {
    static final Object LOCK = new Object();

    private static final String PROTOCOL_VERSION = "2";
    private static final int HEADER = 5;
    private static final int FULL = 1 << 16;

    private static ByteBuffer buffer = ByteBuffer.allocate(2 * FULL).order(ByteOrder.LITTLE_ENDIAN);
    private static SocketChannel socket;
    private static Selector selector;
    private static boolean hasBegun;
    private static boolean isClosed;

    private Channel() {}

    static void send(char tag, String... fields) {
        send(tag, List.of(fields));
    }

    static void send(char tag, Collection<String> fields) {
        byte[] payload = String.join("\0", fields).getBytes(StandardCharsets.UTF_8);
        header(tag, payload.length).put(payload);
    }

    static void events(int thread, int[] probes, int from, int to) {
        header('E', 4 * (1 + to - from)).putInt(thread).asIntBuffer().put(probes, from, to - from);
        buffer.position(buffer.position() + 4 * (to - from));
        if (buffer.position() >= FULL) {
            flush();
        }
    }

    private static ByteBuffer header(char tag, int length) {
        if (!hasBegun) {
            hasBegun = true;
            String id = Recorder.isChild() ? Recorder.childId : Long.toString(ProcessHandle.current().pid());
            send('H', PROTOCOL_VERSION, Recorder.isChild() ? "child" : "runner", id);
        }
        if (buffer.remaining() < HEADER + length) {
            ByteBuffer larger = ByteBuffer.allocate(2 * (buffer.position() + HEADER + length));
            buffer = larger.order(ByteOrder.LITTLE_ENDIAN).put(buffer.flip());
        }
        return buffer.putInt(length).put((byte) tag);
    }

    /** A blocking channel would be closed by any test that interrupts its thread. */
    static void flush() {
        boolean wasInterrupted = Thread.interrupted();
        // Connecting looks for resources, which must not be noted from in here.
        ThreadLog log = ThreadLog.current();
        boolean wasInRecorder = log.isInRecorder;
        log.isInRecorder = true;
        buffer.flip();
        try {
            if (socket == null && !isClosed) {
                socket = SocketChannel.open(UnixDomainSocketAddress.of(Recorder.scratch.resolve("socket")));
                selector = Selector.open();
                socket.configureBlocking(false).register(selector, SelectionKey.OP_WRITE);
            }
            while (buffer.hasRemaining() && !isClosed) {
                if (socket.write(buffer) == 0) {
                    selector.select();
                    selector.selectedKeys().clear();
                }
            }
        } catch (IOException whytestHasGone) {
            isClosed = true;
        } finally {
            buffer.clear();
            log.isInRecorder = wasInRecorder;
            if (wasInterrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    static void close() {
        flush();
        isClosed = true;
    }
}
