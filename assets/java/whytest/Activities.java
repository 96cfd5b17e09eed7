package whytest;

import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/**
 * Tells whytest on whose behalf each thread runs. A thread with an open activity is a <i>seat</i>. Any other
 * is a <i>helper</i>, of the only seat or else of all.
 */
final class Activities {
    static volatile boolean areConcurrent;
    static volatile boolean isAnyOpen;

    /** The seat of what helpers do for several others. */
    private static final int SHARED = 1 << 30;
    private static final List<Lane> SEATS = new ArrayList<>();

    private Activities() {}

    static Activity begin(String name, Collection<String> inherited) {
        // A pool's thread may take up another test while its own one waits.
        Lane lane = Lane.current();
        return beginWithin(lane.hasTest() ? new Lane(lane.thread) : lane, name, inherited);
    }

    static Activity beginWithin(Lane lane, String name, Collection<String> inherited) {
        Recorder.watchRuntime();
        Lane outer = Lane.current();
        outer.catchUp(0);
        lane.enter();
        synchronized (Channel.LOCK) {
            lane.register();
            drainHelpers();
            drain(lane);
            if (lane.open.isEmpty()) {
                SEATS.add(lane);
            }
            areConcurrent |= SEATS.size() > 1;
            isAnyOpen = true;
            sit(lane.number);
            Channel.send('B', name);
            for (String setup : inherited) {
                Channel.send('N', "inherit", setup);
            }
            Channel.flush();
            if (areConcurrent) {
                SEATS.forEach(seat -> seat.limit = 0);
            }
            lane.restart();
            Abridger.reset();
            Probes.usual = lane;
            Activity activity = new Activity(name, lane, lane == outer ? null : outer);
            lane.open.add(activity);
            return activity;
        }
    }

    /** Whatever is still open inside it ends with no outcome. */
    static void end(Activity activity, String outcome, String output) {
        Lane lane = activity.lane;
        long elapsed = activity.now() - activity.start;
        lane.catchUp(0);
        synchronized (Channel.LOCK) {
            if (!lane.open.contains(activity)) {
                return;
            }
            while (lane.innermost() != activity) {
                end(lane.innermost(), "", "");
            }
            drainHelpers();
            drain(lane);
            sit(lane.number);
            Children.living().forEach(ticket -> Channel.send('N', "child", ticket));
            if (Recorder.trouble != null) {
                Channel.send('N', "incomplete", Recorder.trouble);
            }
            if (activity.isTest() && !output.isEmpty()) {
                Channel.send('N', "output", output);
            }
            Channel.send('D', outcome, Double.toString(Math.max(0, elapsed - activity.inner) / 1e9));
            Channel.flush();
            lane.restart();
            Abridger.reset();
            lane.open.remove(activity);
            if (lane.open.isEmpty()) {
                SEATS.remove(lane);
            } else {
                lane.innermost().inner += elapsed;
            }
            isAnyOpen = !SEATS.isEmpty();
        }
        if (activity.interrupted != null) {
            Probes.usual = activity.interrupted.enter();
        }
    }

    static void abandonAll() {
        while (!SEATS.isEmpty()) {
            end(SEATS.get(0).open.get(0), "", "");
        }
    }

    static void note(String key, String value) {
        Lane lane = Lane.current();
        lane.catchUp(0);
        synchronized (Channel.LOCK) {
            lane.register();
            tell(lane, key, value);
            if (Recorder.isChild()) {
                Channel.flush();
            }
        }
    }

    /** Says that there is a setup, and what it relies on, whatever is running. */
    static void link(String setup, String... inherited) {
        synchronized (Channel.LOCK) {
            sit(SHARED);
            Channel.send('B', setup);
            for (String other : inherited) {
                Channel.send('N', "inherit", other);
            }
            Channel.send('D', "", "0");
        }
    }

    static void drainSeats() {
        SEATS.forEach(Activities::drain);
    }

    static void drainHelpers() {
        for (Lane lane : Lane.ALL) {
            if (lane.open.isEmpty()) {
                drain(lane);
                lane.restart();
                lane.limit = 0;
            }
        }
        Lane.ALL.removeIf(lane -> !lane.thread.isAlive() && lane.sent == lane.count && lane.open.isEmpty());
    }

    static void drain(Lane lane) {
        if (lane.sent != lane.count) {
            tell(lane, null, null);
        }
    }

    /** A lane's waiting probes, and then a note if there is one. */
    static void tell(Lane lane, String key, String value) {
        int count = lane.count;
        VarHandle.acquireFence();
        String shared = null;
        if (lane.open.isEmpty() && SEATS.size() > 1) {
            String owner = SEATS.get(SEATS.size() - 1).innermost().name;
            shared = "threads " + owner.substring(owner.indexOf(' ') + 1);
            sit(SHARED);
            Channel.send('B', shared);
        } else {
            sit(!lane.open.isEmpty() ? lane.number : SEATS.isEmpty() ? SHARED : SEATS.get(0).number);
        }
        Channel.events(lane.number, lane.events, lane.sent, count);
        lane.sent = count;
        if (key != null) {
            Channel.send('N', key, value);
        }
        if (shared != null) {
            Channel.send('D', "", "0");
            for (Lane seat : SEATS) {
                sit(seat.number);
                Channel.send('N', "inherit", shared);
            }
        }
    }

    private static void sit(int seat) {
        Channel.send('W', Integer.toString(seat));
    }
}
