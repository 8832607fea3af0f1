# Writes tests/fixtures/r: seeded simulated tables, and what R packages estimate from them.
# Run `Rscript scripts/make_r_references.R` in the project's folder. The README there says how to get the packages.

FOLDER <- "tests/fixtures/r"
PACKAGES <- c("glasso", "clime", "lpSolve", "StepGraph", "glmnet", "ppcor", "huge")
PENALTIES <- c(0.3, 0.1, 0.03)

# Inputs

noise <- function(n, p) matrix(rnorm(n * p), n, p)

# Each gene depends on up to two earlier ones, with either sign.
sparse_network <- function(n, p) {
  x <- noise(n, p)
  for (j in 2:p) {
    parents <- sample.int(j - 1, min(2, j - 1))
    weights <- runif(length(parents), 0.3, 0.7) * sample(c(-1, 1), length(parents), replace = TRUE)
    x[, j] <- x[, j] + x[, parents, drop = FALSE] %*% weights
  }
  x
}

# Three modules on top of a common factor, so that genes of one module correlate at about 0.95.
tight_modules <- function(n, p) rnorm(n) + 0.6 * noise(n, 3)[, rep_len(1:3, p)] + 0.25 * noise(n, p)

small_counts <- function(n, p) matrix(rpois(n * p, exp(1 + 0.6 * sparse_network(n, p))), n, p)

# The table is read back, so that R and ggmdesk start from the same rounded numbers.
saved_table <- function(name, x) {
  path <- file.path(FOLDER, paste0(name, ".csv"))
  colnames(x) <- paste0("g", seq_len(ncol(x)))
  write.csv(round(x, 4), path, row.names = FALSE, quote = FALSE)
  unname(as.matrix(read.csv(path)))
}

# Estimates

glasso_case <- function(S, penalty) {
  fit <- glasso::glasso(S, penalty, penalize.diagonal = FALSE, thr = 1e-12, maxit = 1e5)
  list(penalty = penalty, precision = (fit$wi + t(fit$wi)) / 2)
}

# The default solver, an interior-point one, leaves no exact zeros.
clime_case <- function(S, penalty) {
  fit <- clime::clime(S, penalty, sigma = TRUE, perturb = TRUE, linsolver = "simplex")
  list(penalty = penalty, ridge = fit$perturb, precision = fit$Omegalist[[1]])
}

stepgraph_case <- function(x, alphas) {
  fit <- StepGraph::StepGraph(x, alphas[1], alphas[2], nei.max = nrow(x) - 1)
  # ggmdesk differs on purpose once a gene has n/3 neighbours or the search cycles, so neither may happen.
  capped <- StepGraph::StepGraph(x, alphas[1], alphas[2], nei.max = nrow(x) %/% 3 + 1)
  stopifnot(identical(fit, capped), fit$k_stop <= choose(ncol(x), 2))
  n_removed <- fit$k_stop - 1 - sum(fit$Adj_mat != 0) / 2
  list(alpha_forward = alphas[1], alpha_backward = alphas[2], n_removed = n_removed, precision = fit$Omega)
}

# Row j holds the coefficients of the lasso of gene j on the rest.
neighborhood_case <- function(x, penalty) {
  z <- scale(x) * sqrt(nrow(x) / (nrow(x) - 1))
  coefficients <- matrix(0, ncol(x), ncol(x))
  for (j in seq_len(ncol(x))) {
    fit <- glmnet::glmnet(z[, -j], z[, j], lambda = penalty, control = list(thresh = 1e-20, maxit = 1e7))
    coefficients[j, -j] <- as.vector(fit$beta)
  }
  list(penalty = penalty, coefficients = coefficients)
}

# The pairs are those of the upper triangle, row by row.
exact_test <- function(x) {
  fit <- ppcor::pcor(x)
  pairs <- lower.tri(fit$estimate)
  p_values <- fit$p.value[pairs]
  list(partial_correlation = fit$estimate[pairs], p_value = p_values, q_value = p.adjust(p_values, "BH"))
}

rank_correlations <- function(x) {
  matrices <- list(
    "normal-scores" = cor(huge::huge.npn(x, "shrinkage", verbose = FALSE)),
    spearman = huge::huge.npn(x, "skeptic", verbose = FALSE),
    kendall = sin(pi / 2 * cor(x, method = "kendall"))
  )
  lapply(matrices, function(S) {
    stopifnot(min(eigen(S)$values) > 0) # otherwise ggmdesk projects the matrix, and R does not
    c(list(correlation = S), glasso_case(S, 0.03))
  })
}

networks <- function(x, thresholds) {
  list(
    glasso = lapply(PENALTIES, glasso_case, S = cor(x)),
    clime = lapply(PENALTIES, clime_case, S = cor(x)),
    stepgraph = lapply(thresholds, stepgraph_case, x = x),
    neighborhood = lapply(PENALTIES, neighborhood_case, x = x)
  )
}

save_json <- function(name, content) {
  path <- file.path(FOLDER, paste0(name, ".json"))
  jsonlite::write_json(content, path, digits = I(10), auto_unbox = TRUE, pretty = TRUE)
}

set.seed(1)

x <- saved_table("more_samples", sparse_network(80, 15))
save_json("more_samples", c(
  networks(x, list(c(0.3, 0.15), c(0.2, 0.1), c(0.2, 0.19))),
  list(exact_test = exact_test(x), ranks = rank_correlations(x))
))

x <- saved_table("more_genes", sparse_network(18, 26))
save_json("more_genes", networks(x, list(c(0.7, 0.35), c(0.5, 0.48))))

x <- saved_table("strongly_correlated", tight_modules(50, 15))
save_json("strongly_correlated", c(
  networks(x, list(c(0.3, 0.15), c(0.2, 0.1), c(0.15, 0.13))),
  list(exact_test = exact_test(x))
))

x <- saved_table("tied_counts", small_counts(60, 10))
save_json("tied_counts", list(ranks = rank_correlations(x)))

# For the table in the README.
cat(R.version.string, "\n")
for (name in PACKAGES) cat(name, packageDescription(name)$Version, "\n")
