MPICC ?= mpicc
MPIMARK_PROBE ?= mpimark-probe

broadcast: broadcast.c mpi_features.h
	"$(MPICC)" $(CFLAGS) -o $@ broadcast.c

mpi_features.h:
	"$(MPIMARK_PROBE)" --mpicc "$(MPICC)" --format c-header >$@

clean:
	rm -f broadcast mpi_features.h

.PHONY: clean
.DELETE_ON_ERROR:
