//! One recording of today's sources, from an old one and a run of some tests.
//!
//! Every test that an edit calls for and that did not run becomes due, so no edit is ever forgotten.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::Result;
use fixedbitset::FixedBitSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::rebase::{GONE, Rebased};
use crate::change::{Edits, is_under};
use crate::grammar::{Grammar, Source};
use crate::ids::{Id, SetupId, TestId};
use crate::impact::{self, Impact};
use crate::lists::{Lists, unite};
use crate::project::command::StoredCommand;
use crate::project::{Tree, files};
use crate::question::Question;
use crate::record::{Ending, Recorded};
use crate::suite::{Due, File, Needs, Outcome, Parts, Provenance, Recording, Setup, Suite, Test};
use crate::working::Working;

const OLD: usize = 0;
const FRESH: usize = 1;

/// A test of the result. Its needs are still in the numbers of its `side`.
struct Entry {
    test: Test,
    side: usize,
    /// Where its side has its chains, and whether it has its trace there too.
    origin: Option<(TestId, bool)>,
}

struct Update<'a> {
    sides: [&'a Suite; 2],
    run: &'a Recorded,
    working: &'a Working,
    provenance: &'a Provenance,
    command: StoredCommand,
    /// Tests that must run, though no edit in the working tree may call for them.
    owed: &'a [TestId],
}

/// `done` has all tests that have run since the working tree was read.
pub(super) fn update(
    old: &Suite,
    run: &Recorded,
    working: &Working,
    done: &FxHashMap<String, Outcome>,
    owed: &[TestId],
) -> Result<Suite> {
    let (fresh, blank) = (&run.suite, Provenance::default());
    let provenance = old.recording.provenance.as_ref().unwrap_or(&blank);
    let command = StoredCommand::new(&working.command, &working.root);
    let update = Update { sides: [old, fresh], run, working, provenance, command, owed };
    let tree = update.tree();
    let described: FxHashSet<_> = fresh
        .recording
        .files
        .iter()
        .filter(|file| file.source.is_some())
        .map(|file| file.id.as_str())
        .collect();
    let kept = tree.files.values().filter(|file| file.source.is_some()).map(|file| file.id.as_str());
    let kept = kept.filter(|path| !described.contains(path)).collect();
    let rebased = Rebased::new(old, fresh, &kept);
    let entries = update.entries(
        &Arc::new(Edits::find(old, &working.settings, working.language, Some(&tree), &[])),
        &rebased,
        done,
    );
    let (setups, setup_maps) = update.setups(&entries, &rebased);

    let (mut tests, mut covers, mut picks) = (Vec::new(), Lists::default(), Vec::new());
    let processes =
        old.tests.iter().filter_map(|test| test.process).max().map_or(0, |most| most.saturating_add(1));
    for Entry { test, side, origin } in entries {
        let (mut needs, mut chains) = (Needs::default(), Vec::new());
        needs.absorb(&test.needs, |setup| setup_maps[side][setup]);
        let covered = origin.iter().flat_map(|&(id, _)| &update.sides[side].covers[id]);
        unite(&mut chains, covered.filter_map(|&chain| rebased.chain_maps[side][chain]));
        covers.push(chains);
        picks.push(origin.filter(|origin| origin.1).map_or((2, TestId(0)), |(id, _)| (side, id)));
        let process = test.process.map(|own| if side == FRESH { own.saturating_add(processes) } else { own });
        let mut also_runs = Vec::new();
        let moved = test.also_runs.iter().map(|&method| rebased.method_maps[side][method]);
        unite(&mut also_runs, moved.filter(|method| *method != super::rebase::GONE));
        tests.push(Test { needs, process, also_runs, ..test });
    }
    let untraced = Grammar::of_one_untraced_test();
    let [before, after] =
        [OLD, FRESH].map(|side| Source::renumbered(&update.sides[side].grammar, &rebased.method_maps[side]));
    let grammar = Grammar::splice(&[before, after, Source::new(&untraced)], &picks)?;
    let needs = tests.iter().map(|test| &test.needs).chain(setups.iter().map(|setup| &setup.needs));
    let files = update.files(&tree, &kept, needs.flat_map(|needs| &needs.reads).collect());
    let mut recording = Recording { provenance: Some(update.provenance(tree, &files)), setups, files };
    recording.unsettle(&run.unsettled);
    let Rebased { methods, chains, .. } = rebased;
    let updated = Suite::new(Parts {
        name: old.name.clone(),
        unit: old.unit,
        methods,
        chains,
        tests,
        faults: Vec::new(),
        covers,
        grammar,
        recording,
    });
    Ok(crate::history::inherit(old, updated))
}

impl Update<'_> {
    /// What the tests really met, which differs if a file was saved meanwhile.
    fn tree(&self) -> Tree {
        let mut tree = self.working.tree.clone();
        let old: FxHashMap<_, _> =
            self.sides[OLD].recording.files.iter().map(|file| (&file.id, file)).collect();
        for file in &self.run.suite.recording.files {
            let is_same_kind =
                old.get(&file.id).is_some_and(|old| old.source.is_some() == file.source.is_some());
            let is_output = file.source.is_none() && self.run.observed.has_written(&file.id);
            if is_same_kind && !is_output {
                tree.files.insert(file.id.clone(), file.clone());
            }
        }
        tree.environment = self.run.environment.clone().or(tree.environment);
        tree
    }

    fn entries(
        &self,
        edits: &Arc<Edits>,
        rebased: &Rebased,
        done: &FxHashMap<String, Outcome>,
    ) -> Vec<Entry> {
        let ([old, fresh], observed) = (self.sides, &self.run.observed);
        let question = Question::default().with_edits(Some(Arc::clone(edits))).only_what_is_needed();
        let needed = impact::select(old, &question, &Impact::new(old, question.changed_methods()));
        let removed: Vec<_> =
            old.all_methods().filter(|&method| rebased.method_maps[OLD][method] == GONE).collect();
        let stale = old.tests_running(&removed);
        // Another command may leave out doctests, and another build any test. Those are then not gone.
        let collects_alike = observed.facts.as_ref().is_some_and(|facts| {
            (facts.doctests || !self.provenance.doctests) && (!facts.is_in_a_build || self.is_usual_command())
        });
        let has_vanished = |id: &str| collects_alike && observed.has_vanished(id);

        // To be skipped is not to pass, unless an edit is behind it.
        let unedited = old.all_tests().filter(|&test| {
            old.tests[test].has_failed() && !edits.list.iter().any(|edit| edit.tests.contains(test.index()))
        });
        let failing: FxHashSet<_> =
            unedited.filter(|&test| old.tests[test].turn.is_some()).map(|test| old.test_id(test)).collect();
        let has_run = |test: &Test| {
            test.outcome
                .is_some_and(|outcome| outcome != Outcome::Skipped || !failing.contains(test.id.as_str()))
        };
        let known: FxHashSet<_> = old.tests.iter().map(|test| test.id.as_str()).collect();
        let ran: FxHashSet<_> =
            fresh.tests.iter().filter(|test| has_run(test)).map(|test| test.id.as_str()).collect();
        let mut entries = Vec::new();
        for (id, test) in old.all_tests().zip(&old.tests) {
            let is_gone = edits.gone.contains(&id) && !observed.collected.contains_key(&test.id);
            let is_stand_in =
                test.turn.is_none() && self.is_outside_the_usual_command(&test.id) && !test.id.contains("::");
            if !(ran.contains(test.id.as_str()) || is_gone || is_stand_in || has_vanished(&test.id)) {
                let is_stale = stale.binary_search(&id).is_ok();
                let is_needed = needed.binary_search(&id).is_ok() || self.owed.binary_search(&id).is_ok();
                let is_due = (is_stale || is_needed) && !done.contains_key(&test.id);
                let due = is_due.then(|| self.due(&test.id, test.due));
                entries.push(Entry {
                    test: Test { due, ..test.clone() },
                    side: OLD,
                    origin: Some((id, !is_stale)),
                });
            }
        }
        let news = fresh
            .all_tests()
            .zip(&fresh.tests)
            .filter(|(_, test)| has_run(test) || !known.contains(test.id.as_str()));
        entries.extend(news.map(|(id, test)| Entry {
            test: test.clone(),
            side: FRESH,
            origin: Some((id, true)),
        }));
        for id in edits.new_tests.union(&edits.reshaped) {
            let will_be_collected = entries.iter().any(|entry| {
                is_under(&entry.test.id, id) && (entry.test.due.is_some() || entry.side == FRESH)
            });
            if !will_be_collected
                && !observed.has_vanished(id)
                && !self.is_outside_the_usual_command(id)
                && !known.contains(id.as_str())
            {
                let test = Test { id: id.clone(), due: Some(self.due(id, None)), ..Test::default() };
                entries.push(Entry { test, side: FRESH, origin: None });
            }
        }
        self.in_order(entries)
    }

    fn is_usual_command(&self) -> bool {
        self.command.is_same(&StoredCommand::usual(self.provenance))
            || self.working.settings.command.as_ref() == Some(&self.working.command)
    }

    fn is_outside_the_usual_command(&self, id: &str) -> bool {
        let observed = &self.run.observed;
        let is_planned = !self.run.unneeded_files.contains(&self.provenance.file_of(id));
        let is_met = observed.collectors.contains_key(id.split("::").next().unwrap_or(id))
            || observed.collected.contains_key(id);
        self.is_usual_command() && observed.ending() == Some(Ending::Finished) && is_planned && !is_met
    }

    fn due(&self, id: &str, before: Option<Due>) -> Due {
        let observed = &self.run.observed;
        let has_finished = observed.ending() == Some(Ending::Finished);
        let is_left_out = match observed.collected.get(id) {
            Some(found) => found.is_left_out,
            None if self.run.unneeded_files.contains(&self.provenance.file_of(id)) => {
                before == Some(Due::LeftOut) && self.command.is_same(&StoredCommand::latest(self.provenance))
            }
            None => {
                has_finished && !observed.collectors.values().any(|collector| collector.outcome.is_failure())
            }
        };
        if is_left_out { Due::LeftOut } else { Due::NotReached }
    }

    /// Files keep their order. Within one that was collected, the runner's counts.
    fn in_order(&self, mut entries: Vec<Entry>) -> Vec<Entry> {
        let mut files = FxHashMap::default();
        let mut rank = |id: &str| {
            let next = files.len();
            *files.entry(id.split("::").next().unwrap_or(id).to_owned()).or_insert(next)
        };
        self.sides.iter().flat_map(|suite| &suite.tests).for_each(|test| _ = rank(&test.id));
        let collected = &self.run.observed.collected;
        entries.sort_by_cached_key(|entry| {
            (rank(&entry.test.id), collected.get(&entry.test.id).map(|found| found.place))
        });
        entries
    }

    /// What the fresh run saw replaces a setup, unless an old test that has not run still relies on it.
    fn setups(&self, entries: &[Entry], rebased: &Rebased) -> (Vec<Setup>, [Vec<Option<SetupId>>; 2]) {
        let [old, fresh] = self.sides.map(|suite| &suite.recording.setups);
        let inherited = |is_counted: &dyn Fn(&Entry) -> bool| {
            let olds = entries.iter().filter(|entry| entry.side == OLD && is_counted(entry));
            let mut ahead =
                Vec::from_iter(BTreeSet::from_iter(olds.flat_map(|entry| &entry.test.needs.inherits)));
            let mut found = FixedBitSet::with_capacity(old.len());
            while let Some(&setup) = ahead.pop() {
                ahead.extend(old[setup].needs.inherits.iter().filter(|_| !found.contains(setup.index())));
                found.insert(setup.index());
            }
            found
        };
        let (used, relied_on) = (inherited(&|_| true), inherited(&|entry| entry.test.due.is_none()));
        let renewed: FxHashSet<_> = fresh.iter().map(|setup| &setup.id).collect();
        let stays = |&index: &usize| relied_on.contains(index) || !renewed.contains(&old[index].id);
        let parts = used
            .ones()
            .filter(stays)
            .map(|index| (OLD, &old[index]))
            .chain(fresh.iter().map(|setup| (FRESH, setup)));
        let ids = Vec::from_iter(BTreeSet::from_iter(parts.clone().map(|(_, setup)| &setup.id)));
        let place = |setup: &Setup| ids.binary_search(&&setup.id).ok().map(SetupId::new);
        let maps = [old, fresh].map(|setups| Vec::from_iter(setups.iter().map(place)));
        let mut setups: Vec<_> = ids.iter().map(|&id| Setup { id: id.clone(), ..Setup::default() }).collect();
        for (side, setup, place) in parts.filter_map(|(side, setup)| Some((side, setup, place(setup)?))) {
            let joined = &mut setups[place];
            unite(
                &mut joined.runs,
                setup
                    .runs
                    .iter()
                    .map(|&method| rebased.method_maps[side][method])
                    .filter(|&method| method != GONE),
            );
            joined.needs.absorb(&setup.needs, |setup| maps[side][setup]);
            joined.time = setup.time.or(joined.time);
        }
        (setups, maps)
    }

    /// A file that could not be described stays as it was recorded, and so still counts as edited.
    fn files(&self, tree: &Tree, kept: &FxHashSet<&str>, read: BTreeSet<&String>) -> Vec<File> {
        let [old, fresh] = self.sides.map(|suite| &suite.recording.files);
        let sources = old
            .iter()
            .filter(|file| kept.contains(file.id.as_str()))
            .chain(fresh.iter().filter(|file| file.source.is_some()));
        let mut files: BTreeMap<_, _> = sources.map(|file| (&file.id, file.clone())).collect();
        let fresh: FxHashMap<_, _> = fresh.iter().map(|file| (&file.id, file)).collect();
        for path in read {
            // What this run did not read keeps its state from before the run, so that a save meanwhile is an edit.
            let before = tree
                .files
                .get(path)
                .filter(|file| file.source.is_none() && !self.run.observed.has_written(path));
            files.entry(path).or_insert_with(|| match fresh.get(path).copied().or(before) {
                Some(known) => known.clone(),
                None => File {
                    id: path.clone(),
                    digest: files::digest(&files::at(&self.working.root, path)),
                    ..File::default()
                },
            });
        }
        files.into_values().collect()
    }

    fn provenance(&self, tree: Tree, files: &[File]) -> Provenance {
        let (old, fresh) = (self.provenance, self.run.suite.recording.provenance.as_ref());
        let mut provenance = match fresh {
            Some(fresh) if self.is_usual_command() => fresh.clone(),
            _ => Provenance { configuration: tree.configuration, links: Some(tree.links), ..old.clone() },
        };
        provenance
            .loaded
            .extend(old.loaded.iter().chain(fresh.iter().flat_map(|fresh| &fresh.loaded)).cloned());
        let partly_run = old.partly_run.iter().chain(fresh.iter().flat_map(|fresh| &fresh.partly_run));
        provenance.partly_run =
            partly_run.filter(|path| files::at(&self.working.root, path).is_file()).cloned().collect();
        let sources: FxHashSet<_> =
            files.iter().filter(|file| file.source.is_some()).map(|file| &file.id).collect();
        provenance.others =
            self.working.survey.others(&provenance, |path| sources.contains(&path.to_owned()));
        if StoredCommand::usual(old).is_completed_by(&self.command) {
            provenance.paths_key.clone_from(&self.command.key);
        }
        let latest = if fresh.is_some() { self.command.clone() } else { StoredCommand::default() };
        (provenance.latest_command, provenance.latest_key) = (latest.words, latest.key);
        if let Some(environment) = tree.environment {
            (provenance.packages, provenance.runtime) = (environment.versions(), environment.runtime);
        }
        provenance
    }
}
