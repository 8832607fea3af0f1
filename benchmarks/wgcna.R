# WGCNA's modules of the most variable genes, from the file on: Rscript wgcna.R TABLE N_GENES
suppressMessages(library(WGCNA))
arguments <- commandArgs(TRUE)
invisible(capture.output(allowWGCNAThreads(parallel::detectCores())))
values <- as.matrix(read.delim(arguments[1], row.names = 1, check.names = FALSE))
kept <- order(-matrixStats::rowIQRs(values))[seq_len(as.integer(arguments[2]))]
found <- blockwiseModules(t(values[kept, ]), power = 6, verbose = 0)
cat(length(unique(found$colors)), "modules\n")
