//! What the answers to questions about a set-up come to.

/// The yes-or-no checks of one browser or judge, taken together.
#[derive(Debug, Clone)]
pub struct Checkup {
    lacks_a_need: bool,
    leaves_a_need_open: bool,
    leaves_any_open: bool,
}

impl Checkup {
    /// Each check is whether measuring needs a yes, and the answer: `None` if it could not be measured.
    pub fn new(checks: impl IntoIterator<Item = (bool, Option<bool>)>) -> Self {
        let checks: Vec<_> = checks.into_iter().collect();
        Self {
            lacks_a_need: checks.contains(&(true, Some(false))),
            leaves_a_need_open: checks.contains(&(true, None)),
            leaves_any_open: checks.iter().any(|(_, answer)| answer.is_none()),
        }
    }

    /// 1 when a needed check says no, which is why later ones stay open; else 2 when a needed one
    /// could not be made; else 0, and the set-up can measure.
    pub fn exit_code(&self) -> u8 {
        match (self.lacks_a_need, self.leaves_a_need_open) {
            (true, _) => 1,
            (false, true) => 2,
            (false, false) => 0,
        }
    }

    /// Whether every answer that can be had was had. Past a needed no, there is none to find.
    pub fn is_complete(&self) -> bool {
        self.lacks_a_need || !self.leaves_any_open
    }
}
