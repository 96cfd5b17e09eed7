package shelf;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.platform.engine.EngineDiscoveryRequest;
import org.junit.platform.engine.EngineExecutionListener;
import org.junit.platform.engine.ExecutionRequest;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.TestEngine;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.UniqueId;
import org.junit.platform.engine.support.descriptor.AbstractTestDescriptor;
import org.junit.platform.engine.support.descriptor.EngineDescriptor;
import org.junit.platform.engine.support.descriptor.FileSource;

/** An engine that reads a test from each of two files during discovery, as Cucumber reads its features. */
public final class Sums implements TestEngine {
    public Sums() {}

    @Override
    public String getId() {
        return "Sums";
    }

    @Override
    public TestDescriptor discover(EngineDiscoveryRequest request, UniqueId id) {
        TestDescriptor root = new EngineDescriptor(id, "Sums");
        for (String name : List.of("sums.txt", "more.txt")) {
            FileSource source = FileSource.from(new File(name));
            TestDescriptor file = new Node(id.append("file", name), name, source, TestDescriptor.Type.CONTAINER);
            UniqueId line = file.getUniqueId().append("line", "1");
            file.addChild(new Node(line, read(name), source, TestDescriptor.Type.TEST));
            root.addChild(file);
        }
        return root;
    }

    @Override
    public void execute(ExecutionRequest request) {
        run(request.getRootTestDescriptor(), request.getEngineExecutionListener());
    }

    private static void run(TestDescriptor node, EngineExecutionListener listener) {
        listener.executionStarted(node);
        node.getChildren().forEach(child -> run(child, listener));
        boolean isRight = node.isContainer() || node.getDisplayName().equals("2+2=4");
        listener.executionFinished(
                node, isRight ? TestExecutionResult.successful() : TestExecutionResult.failed(new Error()));
    }

    private static String read(String name) {
        try {
            return Files.readString(Path.of(name));
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    private static final class Node extends AbstractTestDescriptor {
        private final Type type;

        Node(UniqueId id, String name, FileSource source, Type type) {
            super(id, name, source);
            this.type = type;
        }

        @Override
        public Type getType() {
            return type;
        }
    }
}
