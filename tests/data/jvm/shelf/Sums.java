package shelf;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.platform.engine.EngineDiscoveryRequest;
import org.junit.platform.engine.EngineExecutionListener;
import org.junit.platform.engine.ExecutionRequest;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.TestEngine;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.UniqueId;
import org.junit.platform.engine.support.descriptor.AbstractTestDescriptor;
import org.junit.platform.engine.support.descriptor.EngineDescriptor;

/** An engine that reads its one test from a file during discovery, as Cucumber reads its features. */
public final class Sums implements TestEngine {
    public Sums() {}

    @Override
    public String getId() {
        return "Sums";
    }

    @Override
    public TestDescriptor discover(EngineDiscoveryRequest request, UniqueId id) {
        TestDescriptor root = new EngineDescriptor(id, "Sums");
        try {
            root.addChild(new AbstractTestDescriptor(id.append("sum", "sum"), Files.readString(Path.of("sums.txt"))) {
                @Override
                public Type getType() {
                    return Type.TEST;
                }
            });
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
        return root;
    }

    @Override
    public void execute(ExecutionRequest request) {
        EngineExecutionListener listener = request.getEngineExecutionListener();
        TestDescriptor root = request.getRootTestDescriptor();
        listener.executionStarted(root);
        for (TestDescriptor test : root.getChildren()) {
            listener.executionStarted(test);
            boolean isRight = test.getDisplayName().equals("2+2=4");
            listener.executionFinished(
                    test, isRight ? TestExecutionResult.successful() : TestExecutionResult.failed(new Error()));
        }
        listener.executionFinished(root, TestExecutionResult.successful());
    }
}
