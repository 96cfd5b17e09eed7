package whytest;

import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import jdk.internal.vm.annotation.DontInline;

/**
 * Sees which caches outlive the test that filled them. Each thread has an instance.
 *
 * <p>A probe reports the <i>owner</i> at which a method looks before it may store: the object with the field, or the
 * container. If an activity looks at an owner where another has stored, it relies on that one's work. An owner that
 * one test makes and drops links no tests.
 */
public final class Fills {
    /** A site that passes from owner to owner this often in one activity counts as a cache for all its callers. */
    private static final int MAX_CHANGES = 1 << 18;

    /** {@link Channel#LOCK} guards these and all that is in them. */
    private static final Map<String, Integer> PLACES = new HashMap<>();
    private static final List<Site> SITES = new ArrayList<>();
    private static final Map<Owner, Owner> OWNERS = new HashMap<>();
    private static final ReferenceQueue<Object> DROPPED = new ReferenceQueue<>();
    /** The work that whytest has set aside, until it is known whether anything needs it. */
    private static final Set<Work> SET_ASIDE = new HashSet<>();
    /** Numbers for work start above those of callbacks, which are probes. */
    private static int lastNumber = 1 << 30;

    /** Where a method, given by its entry probe, looks at a field or into its container. */
    private record Site(int method, int place, boolean isContainer) {
        boolean sharesWith(Site other) {
            return isContainer ? other.isContainer : place == other.place;
        }
    }

    /** What one activity has done at one site. */
    private static final class Work {
        final Site site;
        final Fills thread;
        final Activity activity = Activities.served();
        final int number = ++lastNumber;
        int changes;
        int owners;
        boolean isOver;
        boolean isNeeded;

        Work(Site site, Fills thread) {
            this.site = site;
            this.thread = thread;
        }
    }

    /** It must not keep its object alive, nor call its methods. */
    private static final class Owner extends WeakReference<Object> {
        final int hash;
        /** The work that may have stored in it, and the sites at which needed work has. */
        final List<Work> work = new ArrayList<>(2);
        List<Site> sites = List.of();

        Owner(Object object) {
            super(object, DROPPED);
            hash = System.identityHashCode(object);
        }

        @Override
        public int hashCode() {
            return hash;
        }

        @Override
        public boolean equals(Object other) {
            return this == other || other instanceof Owner owner && get() != null && owner.refersTo(get());
        }
    }

    /** By site, in this activity. */
    private Owner[] latest = new Owner[0];
    private final Map<Integer, Work> open = new HashMap<>();
    private boolean[] isGivenUp = new boolean[0];
    /** By place. */
    private boolean[] hasStored = new boolean[0];

    public static int numberOf(String place) {
        synchronized (Channel.LOCK) {
            PLACES.putIfAbsent(place, PLACES.size());
            return PLACES.get(place);
        }
    }

    public static int addSite(int method, int place, boolean isContainer) {
        synchronized (Channel.LOCK) {
            SITES.add(new Site(method, place, isContainer));
            return SITES.size() - 1;
        }
    }

    /** A probe. A static field's owner is its name. */
    public static void look(Object owner, int site) {
        Fills own = Probes.log().fills;
        // Another thread may be settling these.
        Owner[] latest = own.latest;
        boolean[] isGivenUp = own.isGivenUp;
        Owner last = site < latest.length ? latest[site] : null;
        boolean isKnown = last != null && last.refersTo(owner) || site < isGivenUp.length && isGivenUp[site];
        if (!isKnown && owner != null && !Recorder.isChild()) {
            own.onOtherOwner(owner, site);
        }
    }

    /** A probe. */
    public static void store(int place) {
        Fills own = Probes.log().fills;
        boolean[] hasStored = own.hasStored;
        if (place >= hasStored.length) {
            own.hasStored = hasStored = Arrays.copyOf(hasStored, 2 * place + 1);
        }
        hasStored[place] = true;
    }

    private boolean hasStored(Site site) {
        boolean[] places = hasStored;
        return site.place < places.length && places[site.place];
    }

    @DontInline
    private void onOtherOwner(Object object, int number) {
        synchronized (Channel.LOCK) {
            ThreadLog.current().register();
            if (number >= latest.length) {
                latest = Arrays.copyOf(latest, SITES.size());
                isGivenUp = Arrays.copyOf(isGivenUp, SITES.size());
            }
            Work own = open.get(number);
            if (own == null) {
                own = new Work(SITES.get(number), this);
                open.put(number, own);
            }
            Owner fresh = new Owner(object);
            Owner owner = OWNERS.putIfAbsent(fresh, fresh);
            if (owner == null) {
                owner = fresh;
            } else {
                fresh.clear();
            }
            if (!owner.work.contains(own)) {
                if (owner != fresh) {
                    relyOnOthers(owner, own);
                }
                owner.work.add(own);
                own.owners++;
            }
            latest[number] = owner;
            if (++own.changes > MAX_CHANGES) {
                isGivenUp[number] = true;
                giveUp(own);
            }
        }
    }

    private static void relyOnOthers(Owner owner, Work own) {
        Set<Site> found = new HashSet<>(owner.sites);
        for (Work other : List.copyOf(owner.work)) {
            boolean isOthers = other.isOver || other.activity != own.activity || own.activity == null;
            boolean hasStored = other.isOver ? other.isNeeded || SET_ASIDE.contains(other) : other.thread != own.thread;
            if (isOthers && hasStored && other.site.sharesWith(own.site)) {
                confirm(other);
                found.add(other.site);
            }
            if (other.isOver && (other.isNeeded || !hasStored)) {
                owner.work.remove(other);
                if (hasStored) {
                    found.add(other.site);
                }
            }
        }
        if (!found.isEmpty()) {
            owner.sites = List.copyOf(found);
            found.stream().filter(own.site::sharesWith).forEach(Fills::relyOn);
        }
    }

    private static void giveUp(Work own) {
        own.isNeeded = true;
        List.copyOf(SET_ASIDE).stream().filter(other -> other.site.place == own.site.place).forEach(Fills::confirm);
        SITES.stream().filter(site -> site.place == own.site.place).forEach(Fills::relyOn);
    }

    private static void relyOn(Site site) {
        ThreadLog.requireHeadroom();
        Activities.note("found", Integer.toString(site.method));
    }

    private static void confirm(Work work) {
        ThreadLog.requireHeadroom();
        work.isNeeded = true;
        if (SET_ASIDE.remove(work)) {
            Activities.noteForSession("lasts", Integer.toString(work.number));
        }
    }

    /** Reports what this thread has stored, before the open activities change. */
    void settle() {
        synchronized (Channel.LOCK) {
            for (Work work : open.values()) {
                work.isOver = true;
                String users = work.changes > MAX_CHANGES ? "callers" : "reported";
                if (!hasStored(work.site)) {
                    work.isNeeded = false;
                } else if (work.isNeeded) {
                    Activities.note("filled", work.site.method + "\0" + users);
                } else if (work.owners > 0) {
                    Activities.note("filled", work.site.method + "\0" + users + "\0" + work.number);
                    SET_ASIDE.add(work);
                }
            }
            open.clear();
            Arrays.fill(latest, null);
            Arrays.fill(isGivenUp, false);
            Arrays.fill(hasStored, false);
            forgetDropped();
        }
    }

    boolean isSettled() {
        return open.isEmpty();
    }

    private static void forgetDropped() {
        for (Owner owner; (owner = (Owner) DROPPED.poll()) != null;) {
            OWNERS.remove(owner);
            for (Work work : owner.work) {
                if (--work.owners == 0 && SET_ASIDE.remove(work)) {
                    Activities.noteForSession("forget", Integer.toString(work.number));
                }
            }
        }
    }

    /** No test has come upon the work that is still set aside. */
    static void finish() {
        SET_ASIDE.forEach(work -> Activities.noteForSession("forget", Integer.toString(work.number)));
    }
}
