<template>
  <div v-if="error || edit || notice || testing" class="messages">
    <div v-if="error" class="message failed" role="alert">
      <span>{{ error.text }}<samp v-if="error.line">{{ error.line }}</samp></span>
      <button aria-label="Dismiss" @click="$emit('read')">×</button>
    </div>
    <div v-if="edit" class="message" :class="{ failed: edit.mistake }" :role="edit.mistake ? 'alert' : 'status'" data-test="edit">
      <span v-if="edit.mistake">{{ edit.mistake.text }}<samp v-if="edit.mistake.line">{{ edit.mistake.line }}</samp>{{ edit.text }}</span>
      <span v-else>{{ edit.text }} {{ edit.loss }}</span>
      <button :class="{ main: !edit.mistake }" @click="$event.detail > 1 || send('rerun')">Rerun with it</button>
    </div>
    <div v-if="testing" class="message" role="status" data-test="testing">
      <span>{{ testing }}</span>
      <button @click="send('end_test')">Back to its run</button>
    </div>
    <div v-if="notice" class="message" role="status" data-test="notice">
      <span>{{ notice }}</span>
      <button aria-label="Dismiss" @click="send('dismiss')">×</button>
    </div>
  </div>
</template>

<script>
module.exports = { props: ["error", "edit", "notice", "testing", "send"] };
</script>
