package whytest;

import java.io.File;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Under {@code whytest run}: which test methods run, and in what order. One that whytest does not know runs first. */
final class Plan {
    static final int UNWANTED = Integer.MAX_VALUE;

    final Set<String> edited = new HashSet<>();
    final Set<String> unneededFiles = new HashSet<>();
    boolean keepsOrder = true;
    volatile boolean hasStopped;

    /** The best place of each method's cases, and of each class's and file's tests. */
    private final Map<String, Integer> places = new HashMap<>();
    private final Set<String> planned = new HashSet<>();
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
        for (String[] record : Recorder.records("plan")) {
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
            for (String part = methodOf(id); part != null; part = holderOf(part)) {
                places.putIfAbsent(part, planned.size());
            }
        }
    }

    /** A case's id without its brackets. Those of an array type are empty. */
    static String methodOf(String id) {
        int at = id.indexOf('[', id.indexOf("::"));
        while (at >= 0 && id.startsWith("[]", at)) {
            at = id.indexOf('[', at + 1);
        }
        return at < 0 ? id : id.substring(0, at);
    }

    /** The class or file around a method or class, or null. */
    static String holderOf(String id) {
        int at = id.lastIndexOf("::");
        return at < 0 ? null : id.substring(0, at);
    }

    boolean hasRecording() {
        return !known.isEmpty();
    }

    List<String> knownCases(String method) {
        return known.getOrDefault(method, List.of());
    }

    /** Of a method, or of a case that is known before it runs. A class or a file may stand for its tests. */
    int place(String id) {
        String method = methodOf(id);
        for (String part = method; part != null; part = holderOf(part)) {
            if (planned.contains(part)) {
                return places.get(part);
            }
        }
        boolean isKnown = id.equals(method) ? known.containsKey(id) : knownCases(method).contains(id);
        return isKnown || Math.floorMod(method.hashCode(), shards) != shard - 1 ? UNWANTED : 0;
    }

    /** Of a class whose methods are not at hand. */
    int placeOfClass(String id) {
        return places.getOrDefault(id, 0);
    }

    void hearFailure() {
        if (failsFast) {
            Recorder.claim("stop");
        }
    }

    /** Whether no more tests may start, in any JVM of the run. */
    boolean isStopped() {
        if (budget >= 0 && !hasStopped && !Recorder.claim("started")) {
            File started = Recorder.scratch.resolve("started").toFile();
            hasStopped = System.currentTimeMillis() - started.lastModified() > 1000 * budget;
        }
        hasStopped |= failsFast && Recorder.scratch.resolve("stop").toFile().exists();
        return hasStopped;
    }
}
