package whytest;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/**
 * The methods of the JDK, JUnit, ASM and the build tools that are patched to call the recorder. It calls those
 * libraries by reflection, so the agent is built against none of them.
 */
public enum Hook {
    READ("java/io/FileInputStream", When.ENTRY, "open"),
    RANDOM_ACCESS("java/io/RandomAccessFile", When.ENTRY, "open"),
    WRITE("java/io/FileOutputStream", When.ENTRY, "open"),
    REMOVE("java/io/File", When.ENTRY, "delete", "renameTo"),
    MOVE("sun/nio/fs/UnixFileSystemProvider", When.ENTRY, "implDelete", "move"),
    LIST("java/io/File", When.ENTRY, "normalizedList"),
    OPEN("sun/nio/fs/UnixFileSystemProvider", When.ENTRY,
            "newByteChannel", "newFileChannel", "newAsynchronousFileChannel", "newDirectoryStream", "copy"),
    SIZE("java/nio/file/Files", When.ENTRY, "size"),
    LENGTH("java/io/File", When.ENTRY, "length"),
    EXISTS("java/io/File", When.ENTRY, "exists", "isFile", "isDirectory", "canRead", "canExecute"),
    LOOK("sun/nio/fs/UnixFileSystemProvider", When.ENTRY, "checkAccess", "exists", "isDirectory", "isRegularFile",
            "isReadable", "isExecutable", "readAttributes", "readAttributesIfExists"),
    JAR_ENTRY("java/util/zip/ZipFile", When.ENTRY, "getInputStream"),
    RESOURCE("java/lang/ClassLoader", When.ENTRY, "getResource", "getResources"),
    CLASS_RESOURCE("java/lang/Class", When.RETURN, "resolveName"),
    BUNDLE("java/util/ResourceBundle", When.ENTRY, "getBundle"),
    MEMBERS("java/lang/Class", When.ENTRY,
            "privateGetDeclaredMethods", "privateGetPublicMethods", "privateGetDeclaredFields",
            "privateGetPublicFields", "getRecordComponents"),
    INSPECT("java/lang/Class", When.ENTRY,
            "privateGetDeclaredConstructors", "annotationData", "getEnumConstantsShared", "enumConstantDirectory",
            "getDeclaredClasses", "getPermittedSubclasses", "getInterfaces"),
    FIND("java/lang/Class", When.RETURN, "forName"),
    MANIFEST("java/lang/Package", When.ENTRY, "getImplementationVersion", "getImplementationTitle",
            "getImplementationVendor", "getSpecificationVersion", "getSpecificationTitle", "getSpecificationVendor"),
    NOT_FOUND("java/lang/ClassNotFoundException", When.RETURN, "<init>"),
    VARIABLE("java/lang/ProcessEnvironment$StringEnvironment", When.ENTRY, "get", "containsKey"),
    VARIABLES("java/lang/ProcessEnvironment$StringEntrySet", When.ENTRY, "iterator"),
    VARIABLE_NAMES("java/lang/ProcessEnvironment$StringKeySet", When.ENTRY, "iterator"),
    PROPERTY("java/lang/System", When.ENTRY, "getProperty"),
    PROPERTIES("java/lang/System", When.ENTRY, "getProperties"),
    SET_PROPERTY("java/lang/System", When.ENTRY, "setProperty", "clearProperty"),
    SET_LOCALE("java/util/Locale", When.ENTRY, "setDefault"),
    SET_TIME_ZONE("java/util/TimeZone", When.ENTRY, "setDefault"),
    NATIVE("java/lang/Runtime", When.ENTRY, "load0", "loadLibrary0"),
    FOREIGN("java/lang/foreign/SymbolLookup", When.ENTRY, "libraryLookup"),
    JDK_PARSE("jdk/internal/classfile/impl/ClassFileImpl", When.ENTRY, "parse"),
    JDK_CODE("jdk/internal/classfile/impl/CodeImpl", When.ENTRY, "forEach"),
    ASM_PARSE(Hook.ANY_ASM, When.ENTRY, "accept"),
    ASM_CODE(Hook.ANY_ASM, When.ENTRY, "readCode"),
    START("java/lang/ProcessImpl", When.ARGUMENTS, "start"),
    STARTED("java/lang/ProcessImpl", When.RETURN, "start"),

    DISCOVER("org/junit/platform/launcher/core/LauncherDiscoveryRequestBuilder", When.ENTRY, "build"),
    SEARCH("org/junit/platform/launcher/core/EngineDiscoveryOrchestrator", When.ENTRY, "discoverEngineRoot"),
    SEARCHED(SEARCH.owner, When.RETURN, "discoverEngineRoot"),
    EXECUTE("org/junit/platform/engine/ExecutionRequest", When.RETURN, "getEngineExecutionListener"),
    PREPARE("org/junit/jupiter/engine/descriptor/TestMethodTestDescriptor", When.ENTRY, "prepare"),
    PREPARE_CLASS("org/junit/jupiter/engine/descriptor/ClassBasedTestDescriptor", When.ENTRY, "prepare"),
    CONDITION("org/junit/jupiter/engine/descriptor/JupiterTestDescriptor", When.ENTRY, "shouldBeSkipped"),
    SKIP("org/junit/jupiter/engine/descriptor/JupiterTestDescriptor", When.RETURN, "shouldBeSkipped"),

    COLLECT("org/junit/runners/model/RunnerBuilder", When.ENTRY, "safeRunnerForClass"),
    COLLECTED("org/junit/runners/model/RunnerBuilder", When.RETURN, "safeRunnerForClass"),
    RUN("org/junit/runners/ParentRunner", When.ENTRY, "run"),
    RUN_FINISHED("org/junit/runners/ParentRunner", When.RETURN, "run"),
    CHILDREN("org/junit/runners/ParentRunner", When.RETURN, "getFilteredChildren"),
    IGNORE("org/junit/runners/BlockJUnit4ClassRunner", When.RETURN, "isIgnored"),
    JUNIT3_TEST("junit/framework/TestSuite", When.ARGUMENTS, "runTest"),
    TEST_STARTED("org/junit/runner/notification/RunNotifier", When.ENTRY, "fireTestStarted"),
    TEST_FINISHED("org/junit/runner/notification/RunNotifier", When.ENTRY, "fireTestFinished"),
    TEST_FAILED("org/junit/runner/notification/RunNotifier", When.ENTRY, "fireTestFailure"),
    TEST_ABORTED("org/junit/runner/notification/RunNotifier", When.ENTRY, "fireTestAssumptionFailed"),
    TEST_IGNORED("org/junit/runner/notification/RunNotifier", When.ENTRY, "fireTestIgnored"),

    MAVEN_GOALS("org/apache/maven/lifecycle/internal/MojoExecutor", When.ENTRY, "execute"),
    NO_TESTS("org/apache/maven/plugin/surefire/AbstractSurefireMojo", When.RETURN, "getFailIfNoTests"),
    GRADLE("org/gradle/launcher/GradleMain", When.ARGUMENTS, "main"),
    SUREFIRE_ORDER("org/apache/maven/surefire/api/util/DefaultRunOrderCalculator", When.RETURN, "orderTestClasses"),
    OLD_SUREFIRE_ORDER("org/apache/maven/surefire/util/DefaultRunOrderCalculator", When.RETURN, "orderTestClasses");

    /**
     * Where the call is inserted. {@code ARGUMENTS} is like {@code ENTRY} but may replace the arguments, and {@code
     * RETURN} may replace the result.
     */
    public enum When { ENTRY, ARGUMENTS, RETURN }

    /** Stands for ASM's reader in any package, since many libraries have a copy of their own. */
    private static final String ANY_ASM = "/ClassReader";
    private static final Map<String, List<Hook>> BY_OWNER = new HashMap<>();
    private static final Hook[] ALL = values();

    static {
        for (Hook hook : ALL) {
            BY_OWNER.putIfAbsent(hook.owner, new ArrayList<>());
            BY_OWNER.get(hook.owner).add(hook);
        }
    }

    public final When when;
    public final List<String> methods;
    private final String owner;
    /** Whether the hook follows what tests do. The others follow the runner and the build. */
    private final boolean isInRuntime;

    Hook(String owner, When when, String... methods) {
        this.owner = owner;
        this.when = when;
        this.methods = List.of(methods);
        isInRuntime = !owner.startsWith("org/") && !owner.startsWith("junit/");
    }

    /** The hooks that a class is to get now, or null. {@code name} is its internal name. */
    static List<Hook> of(String name) {
        List<Hook> hooks = BY_OWNER.get(name.endsWith(ANY_ASM) ? ANY_ASM : name);
        return hooks == null || hooks.get(0).isInRuntime && !Recorder.isWatchingRuntime ? null : hooks;
    }

    /**
     * Called by each patched method. {@code values} holds the arguments, with null for primitives, or else the result.
     */
    public static Object[] call(int number, Object self, Object[] values) {
        Hook hook = ALL[number];
        try {
            if (hook.isInRuntime) {
                hook.onRuntimeCall(self, values);
            } else if (!Recorder.isChild()) {
                hook.onRunnerCall(self, values);
            }
        } catch (RuntimeException | LinkageError error) {
            Recorder.fail(error);
        }
        return values;
    }

    private void onRuntimeCall(Object self, Object[] values) {
        if (self instanceof Class<?> type && this != CLASS_RESOURCE && type.getClassLoader() == null) {
            return;
        }
        ThreadLog log = ThreadLog.current();
        if (log.isInRecorder) {
            return;
        }
        log.isInRecorder = true;
        try {
            // Outside any test, only the project's own code counts, such as a listener that sets something up.
            if (!Activities.isAnyOpen && !Recorder.isChild() && !CallStack.hasProjectFrame()) {
                return;
            }
            switch (this) {
                case READ, RANDOM_ACCESS, OPEN -> FileTracker.open(values[0], values.length > 1 ? values[1] : null);
                case WRITE -> FileTracker.write(values[0]);
                case REMOVE -> FileTracker.move(self, values.length > 0 ? values[0] : null);
                case MOVE -> FileTracker.move(values[0], values[1]);
                case LIST -> FileTracker.open(self, null);
                case SIZE, LENGTH -> FileTracker.measure(this == SIZE ? values[0] : self);
                case EXISTS, LOOK -> FileTracker.look(this == LOOK ? values[0] : self);
                case JAR_ENTRY -> FileTracker.openEntry((ZipFile) self, (ZipEntry) values[0]);
                case RESOURCE, CLASS_RESOURCE -> Resources.onLookup((String) values[0]);
                case BUNDLE -> Resources.onBundle((String) values[0]);
                case NOT_FOUND -> ClassFileTracker.onMissing(((Throwable) self).getMessage());
                case VARIABLE -> EnvironmentTracker.onVariable(values[0]);
                case VARIABLES, VARIABLE_NAMES -> EnvironmentTracker.onVariable("*");
                case PROPERTY -> EnvironmentTracker.onProperty((String) values[0]);
                case PROPERTIES -> EnvironmentTracker.onAllProperties();
                case SET_PROPERTY -> JvmSettings.onSetProperty((String) values[0]);
                case SET_LOCALE -> JvmSettings.onSetLocale();
                case SET_TIME_ZONE -> JvmSettings.onSetTimeZone();
                case NATIVE -> NativeCode.onLoad((Class<?>) values[0], values[1]);
                case FOREIGN -> NativeCode.onLoad(CallStack.caller(), values[0]);
                case JDK_PARSE -> ClassFileTracker.onParse(self, null);
                case JDK_CODE -> ClassFileTracker.onJdkCode(self);
                case ASM_PARSE -> ClassFileTracker.onAsmParse(self);
                case ASM_CODE -> ClassFileTracker.onAsmCode(self);
                case MEMBERS, INSPECT -> ReflectionTracker.onInspect((Class<?>) self, this == MEMBERS);
                case FIND -> {
                    ReflectionTracker.onInspect((Class<?>) values[0], false);
                    LibraryUse.onFind((Class<?>) values[0]);
                }
                case MANIFEST -> BuildFiles.onPackage((Package) self);
                case START -> ChildProcesses.start(values);
                default -> ChildProcesses.started((Process) values[0]);
            }
        } finally {
            log.isInRecorder = false;
        }
    }

    private void onRunnerCall(Object self, Object[] values) {
        switch (this) {
            case DISCOVER -> PlatformListener.addFilter(self);
            case EXECUTE -> values[0] = PlatformListener.listen(self, values[0]);
            case SEARCH -> Discovery.begin(values[0]);
            case SEARCHED -> Discovery.end(values[0]);
            case PREPARE, PREPARE_CLASS, CONDITION -> PlatformListener.prepare(self);
            case SKIP -> values[0] = PlatformListener.skip(self, values[0]);
            case MAVEN_GOALS -> BuildTools.findMavenJudge(values[1] instanceof List<?> goals ? goals : List.of());
            case NO_TESTS -> values[0] = Plan.get().hasRecording() ? Boolean.FALSE : values[0];
            case GRADLE -> values[0] = BuildTools.gradleArguments((String[]) values[0]);
            case SUREFIRE_ORDER, OLD_SUREFIRE_ORDER -> values[0] = BuildTools.surefireOrder(values[0]);
            default -> JUnit4Listener.onHook(this, self, values);
        }
    }
}
