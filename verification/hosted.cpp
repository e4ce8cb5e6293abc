#include "verification/hosted.hpp"

#include "verification/link.hpp"

namespace grapes::verification {

/// Pageable memory, as a host that knows nothing of the device has it.
struct Trial::Host : Link<Kokkos::HostSpace> {
  using Link::Link;
};

Trial::Trial(Variant variant) : copies_(variant == Variant::direct) {}
Trial::~Trial() = default;

void Trial::restore() {
  reset();
  if (host_) host_->take_over(), host_->spoil_inputs();
}

void Trial::call() {
  if (!copies_) return compute();
  if (!host_) {
    host_ = std::make_unique<Host>(cargo());
    host_->spoil_inputs();
  }
  copy_seconds_ = timed([&] { host_->send(Device()); });
  compute();
  copy_seconds_ += timed([&] { host_->fetch(Device()); });
}

Arrays Trial::results() const {
  if (host_) host_->hand_back();
  return download();
}

double Trial::transfer_seconds() const {
  if (!on_gpu) return 0;
  if (copies_) return copy_seconds_;
  const Host host(cargo());
  return timed([&] { host.send(Device()), host.fetch(Device()); });
}

namespace {

class Pipeline final : public Trial {
 public:
  explicit Pipeline(std::vector<std::unique_ptr<Trial>> bands) : Trial(Variant::resident), bands_(std::move(bands)) {
    for (const auto& band : bands_) links_.emplace_back(band->cargo());
#if GRAPES_GPU
    const auto queues = Kokkos::Experimental::partition_space(Device(), 1, 1);
    sending_ = queues[0], fetching_ = queues[1];
#endif
  }

  [[nodiscard]] Cargo cargo() const override { return {}; }

 private:
  void reset() override {
    for (std::size_t n = 0; n < bands_.size(); ++n) {
      bands_[n]->restore();
      links_[n].take_over(), links_[n].spoil_inputs();
    }
  }

  void compute() override {
    const std::size_t count = bands_.size();
    for (std::size_t beat = 0; beat < count + 2; ++beat) {
      if (beat < count) links_[beat].send(sending_);
      if (beat >= 2) links_[beat - 2].fetch(fetching_);
      if (beat >= 1 && beat <= count) bands_[beat - 1]->call();
      sending_.fence(), fetching_.fence(), fence();
    }
  }

  [[nodiscard]] Arrays download() const override {
    std::vector<Arrays> parts;
    for (std::size_t n = 0; n < bands_.size(); ++n) {
      links_[n].hand_back();
      parts.push_back(bands_[n]->results());
    }
    return join_rows(parts);
  }

  std::vector<std::unique_ptr<Trial>> bands_;
  std::vector<Link<PinnedSpace>> links_;
  Device sending_, fetching_;
};

}  // namespace

std::unique_ptr<Trial> pipeline(std::vector<std::unique_ptr<Trial>> bands) {
  return std::make_unique<Pipeline>(std::move(bands));
}

}  // namespace grapes::verification
