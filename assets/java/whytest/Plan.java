package whytest;

import java.io.File;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Under {@code whytest run}: which test methods run, and in what order. A test that whytest does not know runs first.
 */
final class Plan {
    static final int UNWANTED = Integer.MAX_VALUE;

    final Set<String> edited = new HashSet<>();
    final Set<String> unneededFiles = new HashSet<>();
    boolean keepsOrder = true;
    volatile boolean hasStopped;

    /** The position in the run order of each method, class and file. Each takes that of its earliest test. */
    private final Map<String, Integer> positions = new HashMap<>();
    private final Set<String> planned = new HashSet<>();
    /** The ids of the recorded tests, by their method. */
    private final Map<String, List<String>> known = new HashMap<>();
    private boolean failsFast;
    private double budget = -1;
    private int shard = 1;
    private int shards = 1;

    private static final class Holder {
        static final Plan PLAN = new Plan();
    }

    static Plan get() {
        return Holder.PLAN;
    }

    private Plan() {
        for (String[] record : Recorder.readRecords("plan")) {
            String value = record[1];
            switch (record[0]) {
                case "run", "skip" -> add(value, record[0].equals("run"));
                case "edited" -> edited.add(value);
                case "unneeded" -> unneededFiles.add(value);
                case "keep-order" -> keepsOrder = Boolean.parseBoolean(value);
                case "fail-fast" -> failsFast = Boolean.parseBoolean(value);
                case "budget" -> budget = Double.parseDouble(value);
                default -> {
                    shard = Integer.parseInt(value);
                    shards = Integer.parseInt(record[2]);
                }
            }
        }
    }

    private void add(String id, boolean isWanted) {
        known.computeIfAbsent(methodOf(id), method -> new ArrayList<>()).add(id);
        if (isWanted) {
            planned.add(methodOf(id));
            for (String part = methodOf(id); part != null; part = parentOf(part)) {
                positions.putIfAbsent(part, planned.size());
            }
        }
    }

    /** The id of a case's method: {@code A::b(int[])[2]} gives {@code A::b(int[])}. */
    static String methodOf(String id) {
        int at = id.indexOf('[', id.indexOf("::"));
        while (at >= 0 && id.startsWith("[]", at)) {
            at = id.indexOf('[', at + 1);
        }
        return at < 0 ? id : id.substring(0, at);
    }

    /** The class or file around a method or class, or null. */
    static String parentOf(String id) {
        int at = id.lastIndexOf("::");
        return at < 0 ? null : id.substring(0, at);
    }

    boolean hasRecording() {
        return !known.isEmpty();
    }

    List<String> knownCases(String method) {
        return known.getOrDefault(method, List.of());
    }

    /**
     * The position in the run order of a method or a known case, or {@link #UNWANTED}. A planned class or file covers
     * all its tests.
     */
    int position(String id) {
        String method = methodOf(id);
        for (String part = method; part != null; part = parentOf(part)) {
            if (planned.contains(part)) {
                return positions.get(part);
            }
        }
        boolean isKnown = id.equals(method) ? known.containsKey(id) : knownCases(method).contains(id);
        return isKnown || Math.floorMod(method.hashCode(), shards) != shard - 1 ? UNWANTED : 0;
    }

    /** The position in the run order of a class whose methods have not been discovered yet. */
    int positionOfClass(String id) {
        return positions.getOrDefault(id, 0);
    }

    void onFailure() {
        if (failsFast) {
            Recorder.createMarker("stop");
        }
    }

    /** Whether no more tests may start, in any JVM of the run. */
    boolean isStopped() {
        if (budget >= 0 && !hasStopped && !Recorder.createMarker("started")) {
            File started = Recorder.scratch.resolve("started").toFile();
            hasStopped = System.currentTimeMillis() - started.lastModified() > 1000 * budget;
        }
        hasStopped |= failsFast && Recorder.scratch.resolve("stop").toFile().exists();
        return hasStopped;
    }
}
