//! The pool of communicators: chains of constructors, each applied to what the one before has made.

use super::case::Case;
use super::program::{Arg, CType, Var, expect};
use super::topology::{self, Neighbors};

#[derive(Clone)]
pub struct Communicator {
    pub handle: Arg,
    /// The world's ranks in each group, in its order. The second is empty unless it is an intercommunicator.
    pub groups: [Vec<usize>; 2],
    /// By rank, if it has a topology whose order of neighbours is known.
    pub neighbors: Option<Vec<Neighbors>>,
}

impl Communicator {
    pub fn members(&self) -> Vec<usize> {
        self.groups.concat()
    }

    pub fn is_inter(&self) -> bool {
        !self.groups[1].is_empty()
    }

    /// Which of the groups a member is in.
    pub fn side(&self, member: usize) -> usize {
        self.groups[1].contains(&member).into()
    }

    pub fn group(&self, member: usize) -> &[usize] {
        &self.groups[self.side(member)]
    }

    /// The members that a member's ranks address.
    pub fn peers(&self, member: usize) -> &[usize] {
        &self.groups[if self.is_inter() { 1 - self.side(member) } else { 0 }]
    }

    pub fn rank(&self, member: usize) -> usize {
        self.group(member).iter().position(|&other| other == member).unwrap_or(0)
    }

    /// Has `ranks` make an MPI group of some members of their own group.
    pub fn make_group(&self, case: &mut Case, name: &str, ranks: &[usize], members: &[usize]) -> Var {
        let [whole, group] = ["whole group", name].map(|name| CType::Group.var(name));
        let listed = CType::Int.array(members.iter().map(|&member| self.rank(member)));
        case.on(ranks, c!(MPI_Comm_group(self.handle, whole.address())));
        case.on(ranks, c!(MPI_Group_incl(whole, members.len(), listed, group.address())));
        case.on(ranks, c!(MPI_Group_free(whole.address())));
        group
    }
}

/// The kind of communicator that a constructor is given.
#[derive(Clone, Copy, PartialEq)]
pub enum Parent {
    Intra,
    Inter,
}

pub struct Constructor {
    pub name: &'static str,
    pub procedure: &'static str,
    pub parent: Parent,
    make: fn(&mut Making) -> Option<()>,
}

macro_rules! constructors {
    ($($name:literal $procedure:ident $parent:ident $make:ident;)*) => {
        &[$(Constructor { name: $name, procedure: stringify!($procedure), parent: Parent::$parent, make: $make }),*]
    };
}

pub const CONSTRUCTORS: &[Constructor] = constructors! {
    "dup"                   MPI_Comm_dup                     Intra duplicate;
    "split"                 MPI_Comm_split                   Intra split;
    "intercomm"             MPI_Intercomm_create             Intra join;
    "cart"                  MPI_Cart_create                  Intra with_topology;
    "graph"                 MPI_Graph_create                 Intra with_topology;
    "dist_graph_adjacent"   MPI_Dist_graph_create_adjacent   Intra with_topology;
    "dist_graph"            MPI_Dist_graph_create            Intra with_topology;
    "cart_sub"              MPI_Cart_sub                     Intra with_topology;
    "idup"                  MPI_Comm_idup                    Intra duplicate;
    "dup_with_info"         MPI_Comm_dup_with_info           Intra duplicate;
    "idup_with_info"        MPI_Comm_idup_with_info          Intra duplicate;
    "create"                MPI_Comm_create                  Intra from_group;
    "create_group"          MPI_Comm_create_group            Intra from_group;
    "create_from_group"     MPI_Comm_create_from_group       Intra from_group;
    "intercomm_from_groups" MPI_Intercomm_create_from_groups Intra join;
    "intercomm_dup"         MPI_Comm_dup                     Inter duplicate;
    "intercomm_idup"        MPI_Comm_idup                    Inter duplicate;
    "intercomm_split"       MPI_Comm_split                   Inter split;
    "intercomm_create"      MPI_Comm_create                  Inter from_group;
    "intercomm_merge"       MPI_Intercomm_merge              Inter merge;
};

/// One call of a constructor. It starts out as a copy of the parent, without its topology.
struct Making<'m, 'a> {
    case: &'m mut Case<'a>,
    label: &'m str,
    procedure: &'static str,
    parent: &'m Communicator,
    handle: Var,
    made: Communicator,
}

/// Any communicator. `None` if the choices need more ranks than there are.
pub fn draw(case: &mut Case) -> Option<Communicator> {
    chain(case, "communicator", &[55, 35, 30])
}

pub fn draw_intra(case: &mut Case) -> Option<Communicator> {
    let comm = draw(case)?;
    conform(case, "merged", comm, Parent::Intra)
}

/// One with neighbours.
pub fn draw_topology(case: &mut Case) -> Option<Communicator> {
    let name = case.draw.name("topology", 75, &["cart", "graph", "dist_graph_adjacent", "cart_sub"]);
    let parent = chain(case, "communicator", &[30, 30])?;
    let comm = construct(case, "topology", named(name)?, parent)?;
    if case.draw.flag("topology duplicated", 15) {
        construct(case, "copy", named("dup")?, comm)
    } else {
        Some(comm)
    }
}

fn named(name: &str) -> Option<&'static Constructor> {
    CONSTRUCTORS.iter().find(|constructor| constructor.name == name)
}

/// `chances` has that of a constructor, in percent, for each link from here back.
fn chain(case: &mut Case, label: &str, chances: &[u64]) -> Option<Communicator> {
    let world =
        Communicator { handle: "world".into(), groups: [case.all.clone(), Vec::new()], neighbors: None };
    let Some((&chance, earlier)) = chances.split_first() else { return Some(world) };
    let names = Vec::from_iter(["world", "self"].into_iter().chain(CONSTRUCTORS.iter().map(|it| it.name)));
    match case.draw.name(label, chance, &names) {
        "world" => Some(world),
        "self" if case.setting.is_session => None,
        "self" => {
            Some(Communicator { handle: "MPI_COMM_SELF".into(), groups: [vec![0], Vec::new()], ..world })
        }
        name => {
            let parent = chain(case, &format!("{label}'s parent"), earlier)?;
            construct(case, label, named(name)?, parent)
        }
    }
}

fn conform(case: &mut Case, label: &str, comm: Communicator, kind: Parent) -> Option<Communicator> {
    match (kind, comm.is_inter()) {
        (Parent::Intra, true) => construct(case, label, named("intercomm_merge")?, comm),
        (Parent::Inter, false) => construct(case, label, named("intercomm")?, comm),
        _ => Some(comm),
    }
}

fn construct(
    case: &mut Case,
    label: &str,
    constructor: &Constructor,
    parent: Communicator,
) -> Option<Communicator> {
    let parent = &conform(case, &format!("{label}'s basis"), parent, constructor.parent)?;
    let handle = CType::Comm.var(label);
    let made = Communicator { handle: handle.clone().into(), neighbors: None, ..parent.clone() };
    let mut making = Making { case, label, procedure: constructor.procedure, parent, handle, made };
    (constructor.make)(&mut making)?;
    let Making { handle, made, .. } = making;
    case.at_end(&made.members(), c!(MPI_Comm_free(handle.address())));
    Some(made)
}

impl Making<'_, '_> {
    fn call(&mut self, ranks: &[usize], arguments: &[Arg]) {
        self.case.on(ranks, c!([self.procedure](arguments, self.handle.address())));
    }

    fn flag(&mut self, what: &str, percent: u64) -> bool {
        self.case.draw.flag(&format!("{} {what}", self.label), percent)
    }

    /// Keeps some ranks of each group, in some order, and gives the others.
    fn thin_out(&mut self) -> Vec<usize> {
        let ranks = ["no rank", "the last rank", "the first rank", "all but one rank"];
        let left_out = self.case.draw.name(&format!("{} leaves out", self.label), 75, &ranks);
        let is_reversed = self.flag("reversed", 40);
        for group in self.made.groups.iter_mut().filter(|group| group.len() > 1) {
            match left_out {
                "the last rank" => drop(group.pop()),
                "the first rank" => drop(group.remove(0)),
                "all but one rank" => group.truncate(1),
                _ => {}
            }
            if is_reversed {
                group.reverse();
            }
        }
        self.left_out()
    }

    fn left_out(&self) -> Vec<usize> {
        self.parent.members().into_iter().filter(|member| !self.made.members().contains(member)).collect()
    }
}

fn duplicate(making: &mut Making) -> Option<()> {
    let (members, request) = (making.parent.members(), CType::Request.var("request"));
    let info = making.procedure.ends_with("info").then_some("MPI_INFO_NULL");
    let wait = making.procedure.contains("idup").then(|| request.address());
    making
        .case
        .on(&members, c!([making.procedure](making.parent.handle, info, making.handle.address(), wait)));
    if wait.is_some() {
        making.case.on(&members, c!(MPI_Wait(wait, "MPI_STATUS_IGNORE")));
    }
    making.made.neighbors.clone_from(&making.parent.neighbors);
    Some(())
}

fn split(making: &mut Making) -> Option<()> {
    let (others, parent) = (making.thin_out(), making.parent);
    for member in making.made.members() {
        let group = making.made.group(member);
        // Equal keys keep the parent's order.
        let is_in_order = group.is_sorted_by_key(|&member| parent.rank(member));
        let key = if is_in_order { 0 } else { making.made.rank(member) as i64 - 1 };
        making.call(&[member], &args![parent.handle, 1, key]);
    }
    let has_colour = !others.is_empty() && making.flag("gives the others a colour", 40);
    making.call(
        &others,
        &args![parent.handle, if has_colour { Arg::from(0) } else { "MPI_UNDEFINED".into() }, 0],
    );
    // A colour that only one side of an intercommunicator gives makes no communicator.
    let is_on_both_sides = others.iter().any(|&other| parent.side(other) != parent.side(others[0]));
    if has_colour && (!parent.is_inter() || is_on_both_sides) {
        making.case.on(&others, c!(MPI_Comm_free(making.handle.address())));
    }
    making.case.on(&others, expect(making.handle.clone(), "MPI_COMM_NULL"));
    Some(())
}

fn from_group(making: &mut Making) -> Option<()> {
    let (others, parent) = (making.thin_out(), making.parent);
    for (all, kept) in parent.groups.iter().zip(making.made.groups.clone()) {
        let callers = if making.procedure == "MPI_Comm_create" { all } else { &kept };
        let group = parent.make_group(making.case, "group", callers, &kept);
        let arguments = match making.procedure {
            "MPI_Comm_create" => args![parent.handle, group],
            "MPI_Comm_create_group" => args![parent.handle, group, 5],
            _ => args![group, Arg::Text("case"), "MPI_INFO_NULL", "MPI_ERRORS_RETURN"],
        };
        making.call(callers, &arguments);
        making.case.on(callers, c!(MPI_Group_free(group.address())));
    }
    if making.procedure == "MPI_Comm_create" {
        making.case.on(&others, expect(making.handle.clone(), "MPI_COMM_NULL"));
    }
    Some(())
}

/// An intercommunicator between two parts of the parent.
fn join(making: &mut Making) -> Option<()> {
    let (parent, members) = (making.parent, making.parent.members());
    let cut = if making.flag("is lopsided", 35) { 1 } else { members.len() / 2 };
    let groups = [&members[..cut], &members[cut..]];
    let is_last_leader = making.flag("is led by the last ranks", 30);
    let leaders = groups
        .map(|group| if is_last_leader { group.len().checked_sub(1) } else { group.first().map(|_| 0) });
    let leaders = [leaders[0]?, leaders[1]?];
    for (own, other) in [(0, 1), (1, 0)] {
        let ranks = groups[own];
        if making.procedure == "MPI_Intercomm_create" {
            let (half, peer) = (CType::Comm.var("half"), parent.rank(groups[other][leaders[other]]));
            making.case.on(ranks, c!(MPI_Comm_split(parent.handle, own, 0, half.address())));
            making.call(ranks, &args![half, leaders[own], parent.handle, peer, 5]);
            making.case.on(ranks, c!(MPI_Comm_free(half.address())));
        } else {
            let both = [("own group", own), ("other group", other)]
                .map(|it| parent.make_group(making.case, it.0, ranks, groups[it.1]));
            let rest = args![Arg::Text("case"), "MPI_INFO_NULL", "MPI_ERRORS_RETURN"];
            making.call(ranks, &args![both[0], leaders[own], both[1], leaders[other], rest]);
            both.iter().for_each(|group| making.case.on(ranks, c!(MPI_Group_free(group.address()))));
        }
    }
    making.made.groups = groups.map(Vec::from);
    Some(())
}

fn merge(making: &mut Making) -> Option<()> {
    let [mut low, mut high] = making.parent.groups.clone();
    if making.flag("reversed", 40) {
        (low, high) = (high, low);
    }
    making.call(&low, &args![making.parent.handle, false]);
    making.call(&high, &args![making.parent.handle, true]);
    making.made.groups = [[low, high].concat(), Vec::new()];
    Some(())
}

fn with_topology(making: &mut Making) -> Option<()> {
    let Making { case, label, procedure, parent, handle, made } = making;
    let site = topology::Site { label, parent: &parent.handle, members: &parent.groups[0], handle };
    (made.groups[0], made.neighbors) = site.make(case, procedure);
    Some(())
}
