# Rscript glasso_fast_tuned.R FOLDER: the full loop of folds × 10 penalties over glassoFast, and the final fit.
# Prints the seconds (the faster of cold and warm starts) and the index of the chosen penalty, from 0.
library(glassoFast)
folder <- commandArgs(TRUE)[1]
x <- as.matrix(read.table(file.path(folder, "values")))
fold <- scan(file.path(folder, "folds"), quiet = TRUE)
off_diagonal <- 1 - diag(ncol(x))

tuned <- function(warm) {
  S <- cor(x)
  penalties <- max(abs(S * off_diagonal)) * 0.01^(0:9 / 9)
  losses <- sapply(unique(fold), function(k) {
    training <- x[fold != k, ]
    centre <- colMeans(training)
    held_out <- scale(x[fold == k, ], centre, sqrt(colMeans(sweep(training, 2, centre)^2)))
    S_training <- cor(training)
    S_held_out <- crossprod(held_out) / nrow(held_out)
    fit <- NULL
    sapply(penalties, function(penalty) {
      rho <- penalty * off_diagonal
      fit <<- if (warm && !is.null(fit)) glassoFast(S_training, rho, start = "warm", w.init = fit$w, wi.init = fit$wi)
              else glassoFast(S_training, rho)
      sum(S_held_out * fit$wi) - determinant(fit$wi)$modulus
    })
  })
  chosen <- which.min(rowMeans(losses))
  glassoFast(S, penalties[chosen] * off_diagonal)
  chosen - 1
}

cold <- system.time(chosen <- tuned(FALSE))[["elapsed"]]
# glassoFast's warm starts can diverge, above all with more genes than samples.
is_tall <- 0.8 * nrow(x) > ncol(x)
warm <- if (is_tall) tryCatch(system.time(tuned(TRUE))[["elapsed"]], error = function(e) Inf) else Inf
cat(min(cold, warm), chosen)
