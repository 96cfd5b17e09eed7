//! One recording of today's sources, from an old one and a run of some tests.
//!
//! Every test that an edit calls for and that did not run becomes due, so no edit is ever forgotten.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::Result;
use fixedbitset::FixedBitSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::rebase::{GONE, Rebased};
use crate::analysis::impact::Impact;
use crate::analysis::question::Question;
use crate::analysis::select;
use crate::grammar::{Grammar, Source};
use crate::model::suite::{
    Dependencies, File, Outcome, Parts, Pending, Provenance, Recording, SharedWork, Suite, Test,
};
use crate::runner::project::Project;
use crate::runner::record::{Ending, Recorded};
use crate::util::ids::{Id, SharedWorkId, TestId};
use crate::util::lists::{Lists, unite};
use crate::workspace::command::StoredCommand;
use crate::workspace::edits::{Edits, is_under};
use crate::workspace::{Tree, files};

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
    project: &'a Project,
    provenance: &'a Provenance,
    command: StoredCommand,
    /// Tests that must run, though no edit in the working tree may call for them.
    owed: &'a [TestId],
}

/// `done` has all tests that have run since the working tree was read.
pub(super) fn update(
    old: &Suite,
    run: &Recorded,
    project: &Project,
    done: &FxHashMap<String, Outcome>,
    owed: &[TestId],
) -> Result<Suite> {
    let (fresh, blank) = (&run.suite, Provenance::default());
    let provenance = old.recording.provenance.as_ref().unwrap_or(&blank);
    let command = StoredCommand::new(&project.command, &project.root);
    let update = Update { sides: [old, fresh], run, project, provenance, command, owed };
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
        &Arc::new(Edits::find(old, &project.settings, project.language, Some(&tree), &[])),
        &rebased,
        done,
    );
    let (shared_work, work_maps) = update.shared_work(&entries, &rebased);

    let (mut tests, mut covers, mut picks) = (Vec::new(), Lists::default(), Vec::new());
    let processes =
        old.tests.iter().filter_map(|test| test.process).max().map_or(0, |most| most.saturating_add(1));
    for Entry { test, side, origin } in entries {
        let (mut dependencies, mut chains) = (Dependencies::default(), Vec::new());
        dependencies.absorb(&test.dependencies, |work| work_maps[side][work]);
        let covered = origin.iter().flat_map(|&(id, _)| &update.sides[side].covers[id]);
        unite(&mut chains, covered.filter_map(|&chain| rebased.chain_maps[side][chain]));
        covers.push(chains);
        picks.push(origin.filter(|origin| origin.1).map_or((2, TestId(0)), |(id, _)| (side, id)));
        let process = test.process.map(|own| if side == FRESH { own.saturating_add(processes) } else { own });
        let mut also_runs = Vec::new();
        let moved = test.also_runs.iter().map(|&method| rebased.method_maps[side][method]);
        unite(&mut also_runs, moved.filter(|method| *method != super::rebase::GONE));
        tests.push(Test { dependencies, process, also_runs, ..test });
    }
    let untraced = Grammar::of_one_untraced_test();
    let [before, after] =
        [OLD, FRESH].map(|side| Source::renumbered(&update.sides[side].grammar, &rebased.method_maps[side]));
    let grammar = Grammar::splice(&[before, after, Source::new(&untraced)], &picks)?;
    let dependencies =
        tests.iter().map(|test| &test.dependencies).chain(shared_work.iter().map(|work| &work.dependencies));
    let files =
        update.files(&tree, &kept, dependencies.flat_map(|dependencies| &dependencies.reads).collect());
    let mut recording = Recording { provenance: Some(update.provenance(tree, &files)), shared_work, files };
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
    Ok(crate::workspace::history::inherit(old, updated))
}

impl Update<'_> {
    /// What the tests really met, which differs if a file was saved meanwhile.
    fn tree(&self) -> Tree {
        let mut tree = self.project.tree.clone();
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
        let needed = select::select(old, &question, &Impact::new(old, question.changed_methods()));
        let removed: Vec<_> =
            old.all_methods().filter(|&method| rebased.method_maps[OLD][method] == GONE).collect();
        let stale = old.tests_running(&removed);
        // Another command may leave out doctests, and another build any test. Those are then not gone.
        let collects_alike = observed.report.as_ref().is_some_and(|report| {
            (report.doctests || !self.provenance.doctests)
                && (!report.is_in_a_build || self.is_usual_command())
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
                let is_pending = (is_stale || is_needed) && !done.contains_key(&test.id);
                let pending = is_pending.then(|| self.pending(&test.id, test.pending));
                entries.push(Entry {
                    test: Test { pending, ..test.clone() },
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
                is_under(&entry.test.id, id) && (entry.test.pending.is_some() || entry.side == FRESH)
            });
            if !will_be_collected
                && !observed.has_vanished(id)
                && !self.is_outside_the_usual_command(id)
                && !known.contains(id.as_str())
            {
                let test = Test { id: id.clone(), pending: Some(self.pending(id, None)), ..Test::default() };
                entries.push(Entry { test, side: FRESH, origin: None });
            }
        }
        self.in_order(entries)
    }

    fn is_usual_command(&self) -> bool {
        self.command.is_same(&StoredCommand::usual(self.provenance))
            || self.project.settings.command.as_ref() == Some(&self.project.command)
    }

    fn is_outside_the_usual_command(&self, id: &str) -> bool {
        let observed = &self.run.observed;
        let is_planned = !self.run.unneeded_files.contains(&self.provenance.file_of(id));
        let is_met = observed.collectors.contains_key(id.split("::").next().unwrap_or(id))
            || observed.collected.contains_key(id);
        self.is_usual_command() && observed.ending() == Some(Ending::Finished) && is_planned && !is_met
    }

    fn pending(&self, id: &str, before: Option<Pending>) -> Pending {
        let observed = &self.run.observed;
        let has_finished = observed.ending() == Some(Ending::Finished);
        let is_left_out = match observed.collected.get(id) {
            Some(found) => found.is_left_out,
            None if self.run.unneeded_files.contains(&self.provenance.file_of(id)) => {
                before == Some(Pending::LeftOut)
                    && self.command.is_same(&StoredCommand::latest(self.provenance))
            }
            None => {
                has_finished && !observed.collectors.values().any(|collector| collector.outcome.is_failure())
            }
        };
        if is_left_out { Pending::LeftOut } else { Pending::NotReached }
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
    fn shared_work(
        &self,
        entries: &[Entry],
        rebased: &Rebased,
    ) -> (Vec<SharedWork>, [Vec<Option<SharedWorkId>>; 2]) {
        let [old, fresh] = self.sides.map(|suite| &suite.recording.shared_work);
        let inherited = |is_counted: &dyn Fn(&Entry) -> bool| {
            let olds = entries.iter().filter(|entry| entry.side == OLD && is_counted(entry));
            let mut ahead = Vec::from_iter(BTreeSet::from_iter(
                olds.flat_map(|entry| &entry.test.dependencies.relies_on),
            ));
            let mut found = FixedBitSet::with_capacity(old.len());
            while let Some(&work) = ahead.pop() {
                ahead.extend(
                    old[work].dependencies.relies_on.iter().filter(|_| !found.contains(work.index())),
                );
                found.insert(work.index());
            }
            found
        };
        let (used, relied_on) = (inherited(&|_| true), inherited(&|entry| entry.test.pending.is_none()));
        let renewed: FxHashSet<_> = fresh.iter().map(|work| &work.id).collect();
        let stays = |&index: &usize| relied_on.contains(index) || !renewed.contains(&old[index].id);
        let parts = used
            .ones()
            .filter(stays)
            .map(|index| (OLD, &old[index]))
            .chain(fresh.iter().map(|work| (FRESH, work)));
        let ids = Vec::from_iter(BTreeSet::from_iter(parts.clone().map(|(_, work)| &work.id)));
        let place = |work: &SharedWork| ids.binary_search(&&work.id).ok().map(SharedWorkId::new);
        let maps = [old, fresh].map(|shared_work| Vec::from_iter(shared_work.iter().map(place)));
        let mut shared_work: Vec<_> =
            ids.iter().map(|&id| SharedWork { id: id.clone(), ..SharedWork::default() }).collect();
        for (side, work, place) in parts.filter_map(|(side, work)| Some((side, work, place(work)?))) {
            let joined = &mut shared_work[place];
            unite(
                &mut joined.runs,
                work.runs
                    .iter()
                    .map(|&method| rebased.method_maps[side][method])
                    .filter(|&method| method != GONE),
            );
            joined.dependencies.absorb(&work.dependencies, |work| maps[side][work]);
            joined.time = work.time.or(joined.time);
        }
        (shared_work, maps)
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
                    digest: files::digest(&files::at(&self.project.root, path)),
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
            partly_run.filter(|path| files::at(&self.project.root, path).is_file()).cloned().collect();
        let sources: FxHashSet<_> =
            files.iter().filter(|file| file.source.is_some()).map(|file| &file.id).collect();
        provenance.others =
            self.project.file_index.others(&provenance, |path| sources.contains(&path.to_owned()));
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
