use crate::quantile::mean;
use crate::{Confidence, Interval};

/// How closely two quantities follow a straight line. See [`pearson`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Correlation {
    /// Pearson's r, from −1 to 1.
    pub estimate: f64,
    /// Its interval by Fisher's transformation. `None` with under four pairs.
    pub interval: Option<Interval>,
    /// How many pairs there were.
    pub pairs: usize,
}

/// Pearson's correlation of `(x, y)` pairs.
///
/// `None` if either quantity never varies, or a value is not finite.
///
/// ```
/// use gauge_stats::{Confidence, pearson};
///
/// let pairs = [(1.0, 2.0), (2.0, 1.0), (3.0, 4.0), (4.0, 3.0), (5.0, 5.0)];
/// let r = pearson(&pairs, Confidence::TWO_SIDED_95).unwrap();
/// assert!((r.estimate - 0.8).abs() < 1e-12);
/// assert!(r.interval.unwrap().contains(0.0));
/// ```
pub fn pearson(pairs: &[(f64, f64)], confidence: Confidence) -> Option<Correlation> {
    let (xs, ys): (Vec<f64>, Vec<f64>) = pairs.iter().copied().unzip();
    let products = unit_deviations(&xs)?
        .zip(unit_deviations(&ys)?)
        .map(|(x, y)| x * y);
    let estimate = products.sum::<f64>().clamp(-1.0, 1.0);
    let interval = (pairs.len() > 3).then(|| {
        let reach = confidence.z() / ((pairs.len() - 3) as f64).sqrt();
        Interval {
            low: (estimate.atanh() - reach).tanh(),
            high: (estimate.atanh() + reach).tanh(),
        }
    });
    Some(Correlation {
        estimate,
        interval,
        pairs: pairs.len(),
    })
}

fn unit_deviations(values: &[f64]) -> Option<impl Iterator<Item = f64>> {
    let centre = mean(values)?;
    let deviations = values.iter().map(move |value| value - centre);
    let length = deviations.clone().fold(0.0, f64::hypot);
    length
        .is_normal()
        .then(|| deviations.map(move |deviation| deviation / length))
}
