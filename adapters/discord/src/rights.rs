//! Works out what a member may do, by Discord's rules for roles, overwrites and time-outs. It does no I/O.

use std::cmp::Reverse;

use chrono::Utc;
use pinchbot_common::Rank;
use serenity::all::{Permissions, RoleId};

use crate::wire::{Hierarchy, Membership, Overwrite, RankedRole};

/// `Permissions::all` lacks those that are newer than serenity.
const EVERYTHING: Permissions = Permissions::from_bits_retain(u64::MAX);
const DURING_A_TIME_OUT: Permissions = Permissions::VIEW_CHANNEL.union(Permissions::READ_MESSAGE_HISTORY);
const RUNNING_A_ROOM: Permissions = Permissions::MANAGE_CHANNELS.union(Permissions::MANAGE_MESSAGES);

/// One member of a server, in one of its channels.
pub(crate) struct Rights<'a> {
    pub server: &'a Hierarchy,
    pub member: &'a Membership,
    /// A thread has those of its channel.
    pub overwrites: &'a [Overwrite],
}

/// Of two roles with one position, the older is the higher.
fn height(role: &RankedRole) -> (i64, Reverse<RoleId>) {
    (role.position, Reverse(role.id))
}

impl Rights<'_> {
    pub fn rank(&self) -> Rank {
        if self.in_server().manage_guild() {
            return Rank::ServerAdmin;
        }
        if self.in_channel().intersects(RUNNING_A_ROOM) { Rank::RoomAdmin } else { Rank::Member }
    }

    pub fn in_server(&self) -> Permissions {
        if self.is_administrator() { EVERYTHING } else { self.unless_timed_out(self.by_roles()) }
    }

    pub fn in_channel(&self) -> Permissions {
        if self.is_administrator() {
            return EVERYTHING;
        }
        let for_everyone = self.overwritten(self.by_roles(), |id| id == self.everyone());
        let for_roles = self.overwritten(for_everyone, |id| self.member.roles.contains(&id));
        let permissions = self.overwritten(for_roles, |id| id.get() == self.member.user.id.get());
        if permissions.view_channel() { self.unless_timed_out(permissions) } else { Permissions::empty() }
    }

    pub fn is_administrator(&self) -> bool {
        self.owns_the_server() || self.by_roles().administrator()
    }

    pub fn is_above(&self, other: &Self) -> bool {
        !other.owns_the_server() && other.roles().all(|role| self.is_above_role(role))
    }

    pub fn is_above_role(&self, role: &RankedRole) -> bool {
        self.owns_the_server() || self.roles().any(|own| height(own) > height(role))
    }

    fn owns_the_server(&self) -> bool {
        self.server.owner_id == self.member.user.id
    }

    /// The role `@everyone` has the id of its server.
    fn everyone(&self) -> RoleId {
        RoleId::new(self.server.id.get())
    }

    fn roles(&self) -> impl Iterator<Item = &RankedRole> {
        self.server.roles.iter().filter(|role| role.id == self.everyone() || self.member.roles.contains(&role.id))
    }

    fn by_roles(&self) -> Permissions {
        self.roles().map(|role| role.permissions).collect()
    }

    /// Among overwrites of one kind, allowing wins over denying.
    fn overwritten(&self, before: Permissions, applies: impl Fn(RoleId) -> bool) -> Permissions {
        let applying = || self.overwrites.iter().filter(|overwrite| applies(overwrite.id));
        before.difference(applying().map(|it| it.deny).collect()).union(applying().map(|it| it.allow).collect())
    }

    fn unless_timed_out(&self, permissions: Permissions) -> Permissions {
        let is_timed_out = self.member.communication_disabled_until.is_some_and(|until| until > Utc::now());
        if is_timed_out { permissions.intersection(DURING_A_TIME_OUT) } else { permissions }
    }
}
