//! The winner at each size that was measured, and the rules that follow from those.

use std::collections::BTreeMap;

use super::vendors::{Algorithm, Rule};

/// By ranks, collective and size. `None` keeps the default.
#[derive(Default)]
pub struct Choices(BTreeMap<(usize, String), BTreeMap<u64, Option<Algorithm>>>);

impl Choices {
    pub fn set(&mut self, ranks: usize, collective: &str, winners: BTreeMap<u64, Option<Algorithm>>) {
        self.0.insert((ranks, collective.into()), winners);
    }

    /// Each collective that has winners on so many ranks, with their sizes.
    pub fn tuned(&self, ranks: usize) -> Vec<(String, Vec<u64>)> {
        let own = self.0.iter().filter(|((count, _), _)| *count == ranks);
        let tuned = own.map(|((_, collective), winners)| {
            (
                collective.clone(),
                Vec::from_iter(winners.iter().filter(|(_, it)| it.is_some()).map(|(size, _)| *size)),
            )
        });
        tuned.filter(|(_, sizes)| !sizes.is_empty()).collect()
    }

    /// Gives the default back to those rows on so many ranks that are not to be kept.
    pub fn retain(&mut self, ranks: usize, is_kept: impl Fn(&str, u64) -> bool) {
        for ((_, collective), winners) in self.0.iter_mut().filter(|((count, _), _)| *count == ranks) {
            winners.iter_mut().for_each(|(&size, winner)| _ = winner.take_if(|_| !is_kept(collective, size)));
        }
    }

    /// A winner holds up to the next measured size if that has a winner too. So no rule reaches past the
    /// measured sizes, or into a gap at whose end the default was best.
    pub fn rules(&self) -> Vec<Rule> {
        let mut rules = Vec::<Rule>::new();
        for ((ranks, collective), winners) in &self.0 {
            let mut last_won = false;
            for (&size, winner) in winners {
                let adjoins = std::mem::replace(&mut last_won, winner.is_some());
                let Some(algorithm) = winner else { continue };
                if let Some(last) = rules.last_mut().filter(|_| adjoins) {
                    let goes_on = last.algorithm == *algorithm;
                    last.sizes = *last.sizes.start()..=size - u64::from(!goes_on);
                    if goes_on {
                        continue;
                    }
                }
                let (collective, algorithm) = (collective.clone(), algorithm.clone());
                rules.push(Rule { collective, ranks: *ranks, sizes: size..=size, algorithm });
            }
        }
        rules
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rules_join_neighbouring_winners_and_reach_no_further() {
        let rule = |sizes, name| Rule::example("bcast", 6, sizes, name);
        let winners = [(1, ""), (4, "a"), (16, "a"), (64, "b"), (256, ""), (1024, "b")];
        let winner = |(size, name): (u64, &'static str)| {
            (size, (!name.is_empty()).then(|| rule(0..=0, name).algorithm))
        };
        let mut choices = Choices::default();
        choices.set(6, "bcast", winners.map(winner).into());
        assert_eq!(choices.rules(), [rule(4..=63, "a"), rule(64..=64, "b"), rule(1024..=1024, "b")]);
        choices.retain(6, |_, size| size != 16);
        assert_eq!(choices.rules(), [rule(4..=4, "a"), rule(64..=64, "b"), rule(1024..=1024, "b")]);
    }
}
