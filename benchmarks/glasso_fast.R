# Rscript glasso_fast.R FOLDER: times glassoFast's path, cold and warm, and keeps the faster one's estimates.
library(glassoFast)
folder <- commandArgs(TRUE)[1]
doubles <- function(name) readBin(file.path(folder, name), "double", file.size(file.path(folder, name)) / 8)
penalties <- doubles("penalties")
S <- doubles("correlation")
p <- sqrt(length(S))
dim(S) <- c(p, p)
weights <- lapply(penalties, function(penalty) penalty * (1 - diag(p)))

path <- function(warm) {
  fit <- NULL
  lapply(weights, function(rho) {
    fit <<- if (warm && !is.null(fit)) glassoFast(S, rho, start = "warm", w.init = fit$w, wi.init = fit$wi)
            else glassoFast(S, rho)
    fit$wi
  })
}

best <- Inf
for (warm in c(FALSE, TRUE)) {
  spent <- 0
  while (spent < 1) {
    started <- Sys.time()
    estimates <- path(warm)
    seconds <- as.numeric(Sys.time() - started, units = "secs")
    spent <- spent + seconds
    if (seconds < best) {
      best <- seconds
      kept <- estimates
    }
  }
}
writeBin(unlist(kept), file.path(folder, "precisions"))
cat(best)
