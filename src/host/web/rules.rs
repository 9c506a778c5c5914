//! Which addresses may be opened: public ones, and those that the owner lists.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use anyhow::Result;
use ipnet::{IpNet, Ipv4Net, Ipv6Net};
use serde::Deserialize;
use url::Host;

const fn v4(a: u8, b: u8, c: u8, d: u8, bits: u8) -> Ipv4Net {
    Ipv4Net::new_assert(Ipv4Addr::new(a, b, c, d), bits)
}

const fn v6(a: u16, b: u16, bits: u8) -> Ipv6Net {
    Ipv6Net::new_assert(Ipv6Addr::new(a, b, 0, 0, 0, 0, 0, 0), bits)
}

const SPECIAL_V4: [Ipv4Net; 15] = [
    v4(0, 0, 0, 0, 8),        // this host
    v4(10, 0, 0, 0, 8),       // private
    v4(100, 64, 0, 0, 10),    // carrier-grade NAT, and Tailscale
    v4(127, 0, 0, 0, 8),      // loopback
    v4(168, 63, 129, 16, 32), // Azure's host services
    v4(169, 254, 0, 0, 16),   // link-local, and clouds' metadata
    v4(172, 16, 0, 0, 12),    // private
    v4(192, 0, 0, 0, 24),     // protocol assignments
    v4(192, 0, 2, 0, 24),     // documentation
    v4(192, 88, 99, 0, 24),   // 6to4 relays
    v4(192, 168, 0, 0, 16),   // private
    v4(198, 18, 0, 0, 15),    // benchmarks
    v4(198, 51, 100, 0, 24),  // documentation
    v4(203, 0, 113, 0, 24),   // documentation
    v4(224, 0, 0, 0, 3),      // multicast, reserved and broadcast
];

const GLOBAL_V6: Ipv6Net = v6(0x2000, 0, 3);
const NAT64: Ipv6Net = v6(0x64, 0xff9b, 96);
const SPECIAL_V6: [Ipv6Net; 4] = [
    v6(0x2001, 0, 23),     // protocol assignments, and Teredo
    v6(0x2001, 0xdb8, 32), // documentation
    v6(0x2002, 0, 16),     // 6to4
    v6(0x3fff, 0, 20),     // documentation
];

pub(super) fn is_public(address: IpAddr) -> bool {
    match unwrapped(address) {
        IpAddr::V4(address) => !SPECIAL_V4.iter().any(|range| range.contains(&address)),
        IpAddr::V6(address) => GLOBAL_V6.contains(&address) && !SPECIAL_V6.iter().any(|range| range.contains(&address)),
    }
}

/// The IPv4 address that an IPv6 one stands for. A network without IPv4 reaches much of the web by NAT64.
fn unwrapped(address: IpAddr) -> IpAddr {
    match address {
        IpAddr::V6(address) if NAT64.contains(&address) => Ipv4Addr::from_bits(address.to_bits() as u32).into(),
        _ => address.to_canonical(),
    }
}

/// `tools.web.allowHosts`.
#[derive(Clone, Debug, Default, Deserialize, schemars::JsonSchema)]
#[schemars(with = "Vec<String>")]
pub(super) struct Rules(Vec<Listed>);

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
enum Listed {
    Name(String),
    Range(IpNet),
}

impl TryFrom<String> for Listed {
    type Error = String;

    fn try_from(entry: String) -> Result<Self, String> {
        if let Ok(range) = entry.parse().or_else(|_| entry.parse::<IpAddr>().map(IpNet::from)) {
            return Ok(Self::Range(range));
        }
        match Host::parse(&entry) {
            Ok(Host::Domain(name)) if !name.contains('*') => Ok(Self::Name(name.trim_end_matches('.').to_owned())),
            Ok(Host::Ipv6(address)) => Ok(Self::Range(IpAddr::from(address).into())),
            _ => Err(format!("`{entry}` is not a host, an address or a range such as 192.168.1.0/24")),
        }
    }
}

impl Rules {
    pub fn allow(&self, host: &Host, address: IpAddr) -> bool {
        is_public(address) || self.lists_name(host) || self.lists_address(address)
    }

    pub fn lists_name(&self, host: &Host) -> bool {
        let Host::Domain(name) = host else { return false };
        self.0.iter().any(|entry| matches!(entry, Listed::Name(listed) if listed == name.trim_end_matches('.')))
    }

    pub fn lists_address(&self, address: IpAddr) -> bool {
        self.0.iter().any(|entry| matches!(entry, Listed::Range(range) if range.contains(&address.to_canonical())))
    }
}
