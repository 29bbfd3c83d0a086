//! The calls that complete a request, and what a status must then hold.

use super::case::Case;
use super::program::{Arg, CType, Statement, Var, expect};

pub const COMPLETIONS: [&str; 9] = [
    "MPI_Wait",
    "MPI_Test",
    "MPI_Waitall",
    "MPI_Testall",
    "MPI_Waitany",
    "MPI_Testany",
    "MPI_Waitsome",
    "MPI_Testsome",
    "MPI_Request_get_status",
];

/// A request of some ranks, in an array that may also hold a null and an inactive one.
pub struct Request {
    ranks: Vec<usize>,
    array: Var,
    index: usize,
    completion: &'static str,
}

impl Request {
    pub fn draw(case: &mut Case, name: &str, ranks: &[usize]) -> Self {
        let (array, completion) = (CType::Request.var(name), case.draw.name("completion", 40, &COMPLETIONS));
        let takes_many = ["all", "any", "some"].iter().any(|ending| completion.ends_with(ending));
        let has_company = takes_many && case.draw.flag("among idle requests", 50);
        if has_company {
            let (null, inactive) = (array.at(0), array.at(1).address());
            case.on(ranks, Statement::Assign(null, "MPI_REQUEST_NULL".into()));
            case.on(ranks, c!(MPI_Recv_init("NULL", 0, "MPI_INT", 0, 99, "world", inactive)));
            case.at_end(ranks, c!(MPI_Request_free(inactive)));
        }
        Self { ranks: ranks.into(), array, index: if has_company { 2 } else { 0 }, completion }
    }

    pub fn handle(&self) -> Var {
        self.array.at(self.index)
    }

    pub fn address(&self) -> Arg {
        self.handle().address()
    }

    pub fn start(&self, case: &mut Case) {
        let starts_all = case.draw.flag("MPI_Startall", 25);
        case.on(
            &self.ranks,
            if starts_all { c!(MPI_Startall(1, self.address())) } else { c!(MPI_Start(self.address())) },
        );
    }

    pub fn free(&self, case: &mut Case) {
        case.on(&self.ranks, c!(MPI_Request_free(self.address())));
        self.expect_null(case);
    }

    pub fn expect_null(&self, case: &mut Case) {
        case.on(&self.ranks, expect(self.handle(), "MPI_REQUEST_NULL"));
    }

    /// Completes it while it is active. Gives its status, if that is wanted.
    pub fn complete(&self, case: &mut Case, wants_status: bool) -> Option<Var> {
        let Self { ranks, index, completion, .. } = self;
        let [flag, which, done] = ["flag", "which", "done"].map(|name| CType::Int.var(name));
        let (statuses, requests) =
            (CType::Status.var("statuses"), args![index + 1, self.array.at(0).address()]);
        let ignore = if completion.ends_with("all") || completion.ends_with("some") {
            "MPI_STATUSES_IGNORE"
        } else {
            "MPI_STATUS_IGNORE"
        };
        let status = if wants_status { statuses.at(0).address() } else { ignore.into() };
        let (polled, ready) = match *completion {
            "MPI_Testsome" => (Some(done.clone()), None),
            name if name.contains("Wait") => (None, None),
            _ => (Some(flag.clone()), Some(flag.address())),
        };
        let call = match &completion["MPI_Wait".len()..] {
            "" => c!([*completion](self.address(), ready, status)),
            "all" => c!([*completion](requests, ready, status)),
            "any" => c!([*completion](requests, which.address(), ready, status)),
            "some" => c!([*completion](requests, done.address(), which.address(), status)),
            _ => c!([*completion](self.handle(), ready, status)),
        };
        case.on(ranks, polled.map_or(call.clone(), |flag| Statement::Until(flag, call.into())));
        if completion.ends_with("some") {
            case.on(ranks, expect(done, 1));
        }
        if completion.ends_with("some") || completion.ends_with("any") {
            case.on(ranks, expect(which, *index));
        }
        if *completion == "MPI_Request_get_status" {
            case.on(ranks, c!(MPI_Wait(self.address(), "MPI_STATUS_IGNORE")));
        }
        wants_status.then(|| statuses.at(if completion.ends_with("all") { *index } else { 0 }))
    }

    /// Completing it once more, when it is null or inactive, returns at once with an empty status.
    pub fn complete_idle(&self, case: &mut Case) {
        let (which, status) = (CType::Int.var("which"), CType::Status.var("statuses").at(0));
        let requests = args![self.index + 1, self.array.at(0).address()];
        let status = if self.completion.ends_with("some") {
            case.on(
                &self.ranks,
                c!([self.completion](
                    requests,
                    which.address(),
                    CType::Int.var("done").address(),
                    status.address()
                )),
            );
            None
        } else if self.completion.ends_with("any") {
            let flag = (self.completion == "MPI_Testany").then(|| CType::Int.var("flag").address());
            case.on(&self.ranks, c!([self.completion](requests, which.address(), flag, "MPI_STATUS_IGNORE")));
            None
        } else {
            self.complete(case, true)
        };
        let Some(status) = status else { return case.on(&self.ranks, expect(which, "MPI_UNDEFINED")) };
        expect_envelope(case, &self.ranks, &status, "MPI_ANY_SOURCE".into(), "MPI_ANY_TAG".into());
        expect_count(case, &self.ranks, "MPI_Get_count", &status, &"MPI_BYTE".into(), 0.into());
    }
}

pub fn expect_envelope(case: &mut Case, ranks: &[usize], status: &Var, source: Arg, tag: Arg) {
    case.on(ranks, expect(Arg::SourceOf(status.clone()), source));
    case.on(ranks, expect(Arg::TagOf(status.clone()), tag));
}

/// `query` is `MPI_Get_count` or `MPI_Get_elements`.
pub fn expect_count(
    case: &mut Case,
    ranks: &[usize],
    query: &str,
    status: &Var,
    datatype: &Arg,
    expected: Arg,
) {
    let count = CType::Int.var(&query["MPI_Get_".len()..]);
    case.on(ranks, c!([query](status.address(), datatype, count.address())));
    case.on(ranks, expect(count, expected));
}
