use crate::quantile::mean;

/// How a figure varies from one session to the next. See [`between_sessions`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct BetweenSessions {
    /// The mean of the sessions' figures.
    pub mean: f64,
    /// Their population standard deviation. `None` for a single session, which shows no spread.
    pub sigma: Option<f64>,
    /// The lowest figure.
    pub min: f64,
    /// The highest figure.
    pub max: f64,
    /// How many sessions there were.
    pub sessions: usize,
}

/// The spread of one figure per session. `None` if there is none, or one is not finite.
///
/// ```
/// use gauge_stats::between_sessions;
///
/// assert_eq!(between_sessions(&[0.5, 1.0]).unwrap().sigma, Some(0.25));
/// assert_eq!(between_sessions(&[0.5]).unwrap().sigma, None);
/// ```
pub fn between_sessions(figures: &[f64]) -> Option<BetweenSessions> {
    Some(BetweenSessions {
        mean: mean(figures)?,
        sigma: sigma(figures),
        min: figures.iter().copied().reduce(f64::min)?,
        max: figures.iter().copied().reduce(f64::max)?,
        sessions: figures.len(),
    })
}

/// How a figure varies over the repeats inside a session. See [`within_sessions`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct WithinSessions {
    /// The mean of the sessions' population standard deviations.
    pub sigma: f64,
    /// How many sessions had two repeats or more.
    pub sessions: usize,
}

/// The spread inside sessions, each given as one figure per repeat.
///
/// Sessions with under two repeats are left out. `None` if none remains, or a figure is not finite.
///
/// ```
/// use gauge_stats::within_sessions;
///
/// assert_eq!(within_sessions(&[[0.5, 1.0], [1.0, 1.0]]).unwrap().sigma, 0.125);
/// assert_eq!(within_sessions(&[[0.5], [1.0]]), None);
/// ```
pub fn within_sessions(sessions: &[impl AsRef<[f64]>]) -> Option<WithinSessions> {
    let repeated = sessions
        .iter()
        .map(AsRef::as_ref)
        .filter(|repeats| repeats.len() > 1);
    let sigmas: Vec<f64> = repeated.map(sigma).collect::<Option<_>>()?;
    Some(WithinSessions {
        sigma: mean(&sigmas)?,
        sessions: sigmas.len(),
    })
}

fn sigma(values: &[f64]) -> Option<f64> {
    population_variance(values)
        .filter(|_| values.len() > 1)
        .map(f64::sqrt)
}

pub(crate) fn population_variance(values: &[f64]) -> Option<f64> {
    let centre = mean(values)?;
    let squares: f64 = values.iter().map(|value| (value - centre).powi(2)).sum();
    squares.is_finite().then(|| squares / values.len() as f64)
}
