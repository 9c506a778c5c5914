//! What people write for a time zone, besides its IANA name and its city.
//!
//! Names are in lower case and separated by commas. One with several zones never decides, but may confirm another.

pub(super) const LABELS: &str = "timezone,time zone,time-zone,zone,tz,时区,時區,zona horaria,huso horario,fuso horário,\
    fuso,часовой пояс,zeitzone,fuseau horaire,タイムゾーン";

/// These say nothing about the zone.
pub(super) const FILLERS: &str = "time,zone,timezone,standard,daylight,summer,winter,local,mostly,usually,in,the,and,or,\
    city,coast,hora,horario,de,heure,时间,時間,标准,標準,时区,時區,время";

/// Countries, and cities that no zone is named after.
pub(super) const PLACES: &[(&str, &[&str])] = &[
    ("china,beijing,shenzhen,guangzhou,北京,中国,中國,上海,深圳,广州,东八区", &["Asia/Shanghai"]),
    ("taiwan,台北,台灣,台湾", &["Asia/Taipei"]),
    ("香港", &["Asia/Hong_Kong"]),
    ("新加坡", &["Asia/Singapore"]),
    ("japan,osaka,日本,東京,东京", &["Asia/Tokyo"]),
    ("korea,south korea", &["Asia/Seoul"]),
    ("india,delhi,new delhi,mumbai,bangalore,bengaluru,chennai", &["Asia/Kolkata"]),
    ("pakistan", &["Asia/Karachi"]),
    ("bangladesh", &["Asia/Dhaka"]),
    ("nepal", &["Asia/Kathmandu"]),
    ("thailand", &["Asia/Bangkok"]),
    ("vietnam,hanoi", &["Asia/Ho_Chi_Minh"]),
    ("malaysia", &["Asia/Kuala_Lumpur"]),
    ("philippines", &["Asia/Manila"]),
    ("uae,united arab emirates", &["Asia/Dubai"]),
    ("saudi arabia", &["Asia/Riyadh"]),
    ("israel", &["Asia/Jerusalem"]),
    ("iran", &["Asia/Tehran"]),
    ("turkey,türkiye", &["Europe/Istanbul"]),
    ("uk,united kingdom,britain,great britain,england,scotland,wales", &["Europe/London"]),
    ("ireland", &["Europe/Dublin"]),
    ("portugal,lisboa", &["Europe/Lisbon"]),
    ("spain,españa", &["Europe/Madrid"]),
    ("france", &["Europe/Paris"]),
    ("germany,deutschland,munich,münchen,hamburg", &["Europe/Berlin"]),
    ("austria,österreich,wien", &["Europe/Vienna"]),
    ("switzerland,schweiz,suisse", &["Europe/Zurich"]),
    ("italy,italia", &["Europe/Rome"]),
    ("netherlands", &["Europe/Amsterdam"]),
    ("belgium,belgique", &["Europe/Brussels"]),
    ("denmark", &["Europe/Copenhagen"]),
    ("norway", &["Europe/Oslo"]),
    ("sweden", &["Europe/Stockholm"]),
    ("finland", &["Europe/Helsinki"]),
    ("poland", &["Europe/Warsaw"]),
    ("czechia,czech republic", &["Europe/Prague"]),
    ("hungary", &["Europe/Budapest"]),
    ("romania", &["Europe/Bucharest"]),
    ("greece", &["Europe/Athens"]),
    ("ukraine,украина,киев", &["Europe/Kyiv"]),
    ("москва,московское", &["Europe/Moscow"]),
    ("egypt", &["Africa/Cairo"]),
    ("morocco,maroc", &["Africa/Casablanca"]),
    ("nigeria", &["Africa/Lagos"]),
    ("kenya", &["Africa/Nairobi"]),
    ("south africa,cape town", &["Africa/Johannesburg"]),
    ("new zealand,wellington", &["Pacific/Auckland"]),
    ("argentina", &["America/Argentina/Buenos_Aires"]),
    ("brasília,rio de janeiro", &["America/Sao_Paulo"]),
    ("chile", &["America/Santiago"]),
    ("colombia", &["America/Bogota"]),
    ("peru", &["America/Lima"]),
    ("california,san francisco,seattle", &["America/Los_Angeles"]),
    ("arizona", &["America/Phoenix"]),
    ("nyc", &["America/New_York"]),
    ("hawaii", &["Pacific/Honolulu"]),
    (
        "us,u s,usa,united states,canada,mexico,ca,wa,az,co,il,tx,ny,bc,ab,on,qc,illinois,colorado,texas,ontario",
        &["America/New_York", "America/Chicago", "America/Denver", "America/Los_Angeles"],
    ),
    ("brazil,brasil", &["America/Sao_Paulo", "America/Manaus"]),
    ("australia", &["Australia/Sydney", "Australia/Adelaide", "Australia/Perth"]),
    ("russia,россия", &["Europe/Moscow", "Asia/Yekaterinburg", "Asia/Novosibirsk", "Asia/Vladivostok"]),
    // Zones are named after these, but more people mean another place by them.
    ("cordoba,merida,san juan,victoria,north,south,west,center", &[]),
];

/// The names of the times that regions keep.
pub(super) const TIMES: &[(&str, &[&str])] = &[
    ("pacific,pst,pdt,pt", &["America/Los_Angeles"]),
    ("mountain,mst,mdt", &["America/Denver"]),
    ("central,cdt,ct", &["America/Chicago"]),
    ("eastern,est,edt,et", &["America/New_York"]),
    ("british,bst", &["Europe/London"]),
    ("western european,wet", &["Europe/Lisbon"]),
    ("central european,central europe,cet,cest,mez,mesz", &["Europe/Berlin"]),
    ("eastern european,eastern europe,eet,eest", &["Europe/Athens"]),
    ("msk,мск", &["Europe/Moscow"]),
    ("indian", &["Asia/Kolkata"]),
    ("sgt", &["Asia/Singapore"]),
    ("hkt", &["Asia/Hong_Kong"]),
    ("jst", &["Asia/Tokyo"]),
    ("kst", &["Asia/Seoul"]),
    ("brt", &["America/Sao_Paulo"]),
    ("australian western,awst", &["Australia/Perth"]),
    ("aedt", &["Australia/Sydney"]),
    ("nzst,nzdt", &["Pacific/Auckland"]),
    ("australian eastern,aest", &["Australia/Sydney", "Australia/Brisbane"]),
    ("cst", &["America/Chicago", "Asia/Shanghai"]),
    ("ist", &["Asia/Kolkata", "Asia/Jerusalem", "Europe/Dublin"]),
];

/// Offsets with minutes have no `Etc/GMT` name. These zones keep them all year.
pub(super) const ODD_OFFSETS: [(&str, &str); 6] = [
    ("+3:30", "Asia/Tehran"),
    ("+4:30", "Asia/Kabul"),
    ("+5:30", "Asia/Kolkata"),
    ("+5:45", "Asia/Kathmandu"),
    ("+6:30", "Asia/Yangon"),
    ("+9:30", "Australia/Darwin"),
];
