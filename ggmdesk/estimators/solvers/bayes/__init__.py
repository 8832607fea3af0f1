"""The Bayesian method's sampler, and the prior that it learns."""
