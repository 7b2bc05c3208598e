#pragma once

namespace ksim::sim {

/// A node of a circular intrusive list, or the list's head. It leaves its list when destroyed.
class ListNode {
 public:
  ListNode() = default;
  ListNode(const ListNode&) = delete;
  ListNode& operator=(const ListNode&) = delete;
  ~ListNode() { unlink(); }

  /// For a head: whether the list has members.
  bool linked() const { return next_ != this; }
  ListNode* next() const { return next_; }

  void unlink() {
    previous_->next_ = next_;
    next_->previous_ = previous_;
    previous_ = next_ = this;
  }

  /// On a head. The node must be in no list, or in one that will forget its members.
  void push_back(ListNode& node) {
    node.previous_ = previous_;
    node.next_ = this;
    previous_->next_ = &node;
    previous_ = &node;
  }
  void push_front(ListNode& node) { next_->push_back(node); }

  /// On a head whose members have all been put into other lists without being unlinked.
  void forget_members() { previous_ = next_ = this; }

  /// On an empty head: moves the other list's members here.
  void take_all(ListNode& other) {
    other.push_back(*this);
    other.unlink();
  }

 private:
  ListNode* previous_ = this;
  ListNode* next_ = this;
};

}  // namespace ksim::sim
