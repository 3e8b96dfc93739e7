//! Honest intervals for rates, paired differences and timings.
