#include <fcntl.h>
#include <openssl/rand.h>

#include <algorithm>

#include "actors/cluster/openssl.hpp"
#include "troupe/cluster.hpp"

namespace troupe {
namespace {

using namespace actors;

constexpr int authority_days = 36'500;
constexpr long clock_allowance = 24 * 60 * 60;  // Seconds that another machine may be behind.

struct Identity {
  Certificate certificate;
  Key key;
};

void extend(X509* certificate, X509* issuer, int field, const char* value) {
  X509V3_CTX context{};
  X509V3_set_ctx(&context, issuer, certificate, nullptr, nullptr, 0);
  const Owned<X509_EXTENSION, X509_EXTENSION_free> extension(
      X509V3_EXT_conf_nid(nullptr, &context, field, value));
  require_openssl(extension && X509_add_ext(certificate, extension.get(), -1) == 1);
}

/// With no `authority`, the certificate is itself that of an authority.
Identity issue(const std::string& name, int days, const Identity* authority) {
  Identity made{Certificate(X509_new()), Key(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"))};
  require_openssl(made.certificate && made.key);
  const Identity& signer = authority != nullptr ? *authority : made;
  X509* own = made.certificate.get();
  X509* issuer = signer.certificate.get();
  std::uint64_t serial = 0;
  require_openssl(
      RAND_bytes(reinterpret_cast<unsigned char*>(&serial), sizeof serial) == 1 &&
      ASN1_INTEGER_set_uint64(X509_get_serialNumber(own), serial | 1U) == 1 &&
      X509_set_version(own, X509_VERSION_3) == 1 && X509_set_pubkey(own, made.key.get()) == 1 &&
      X509_time_adj_ex(X509_getm_notBefore(own), 0, -clock_allowance, nullptr) != nullptr &&
      X509_time_adj_ex(X509_getm_notAfter(own), days, 0, nullptr) != nullptr &&
      X509_NAME_add_entry_by_NID(X509_get_subject_name(own), NID_commonName, MBSTRING_ASC,
                                 reinterpret_cast<const unsigned char*>(name.c_str()), -1, -1,
                                 0) == 1 &&
      X509_set_issuer_name(own, X509_get_subject_name(issuer)) == 1);
  extend(own, issuer, NID_subject_key_identifier, "hash");
  if (authority == nullptr) {
    extend(own, issuer, NID_basic_constraints, "critical,CA:TRUE,pathlen:0");
    extend(own, issuer, NID_key_usage, "critical,keyCertSign");
  } else {
    extend(own, issuer, NID_authority_key_identifier, "keyid");
    extend(own, issuer, NID_basic_constraints, "critical,CA:FALSE");
    extend(own, issuer, NID_ext_key_usage, "serverAuth,clientAuth");
  }
  require_openssl(X509_sign(own, signer.key.get(), EVP_sha256()) > 0);
  return made;
}

void write_secret(const std::filesystem::path& file, const std::string& text) {
  const Descriptor out(open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (out.get() >= 0 && write(out.get(), text.data(), text.size()) == std::ssize(text) &&
      fsync(out.get()) == 0)
    return;
  const std::string cause = last_system_error();
  if (out.get() >= 0) unlink(file.c_str());
  throw Error(ErrorCode::internal, "cannot write " + file.string() + ": " + cause);
}

Identity authority_in(const std::filesystem::path& file) {
  std::error_code unknown;
  if (!std::filesystem::exists(file, unknown)) {
    const Identity made = issue("Troupe cluster CA", authority_days, nullptr);
    write_secret(file, pem_of(made.certificate) + pem_of(made.key));
  }
  const std::string pem = read_pem(file, "the CA");
  auto certificates = certificates_in(pem);
  Key key = key_in(pem);
  if (certificates.empty() || !key ||
      X509_check_private_key(certificates.front().get(), key.get()) != 1) {
    throw Error(ErrorCode::invalid_input, file.string() + " must hold a CA's certificate and key");
  }
  return {std::move(certificates.front()), std::move(key)};
}

}  // namespace

std::filesystem::path make_certificate(const std::filesystem::path& folder, const std::string& name,
                                       int days) {
  const auto is_plain = [](unsigned char letter) {
    return letter < 128 &&
           (std::isalnum(letter) != 0 || letter == '-' || letter == '_' || letter == '.');
  };
  if (name.empty() || name.size() > 64 || !std::ranges::all_of(name, is_plain)) {
    throw Error(ErrorCode::invalid_input,
                "the name \"" + name + "\" must be 1 to 64 letters, digits, dots, - or _");
  }
  if (days < 1 || days > authority_days)
    throw Error(ErrorCode::invalid_input, "a certificate must last from 1 to 36500 days");
  std::error_code shown_by_the_write;
  std::filesystem::create_directories(folder, shown_by_the_write);
  const Identity authority = authority_in(folder / "ca.key");
  const Identity made = issue(name, days, &authority);
  std::filesystem::path file = folder / (name + ".pem");
  write_secret(file, pem_of(made.certificate) + pem_of(made.key) + pem_of(authority.certificate));
  return file;
}

}  // namespace troupe
