(ns calva-bd.nbb
  "nbb's server takes no printer but its own, which binds the print limits. So it is told to print nothing of a value,
  and a second form gives our text for it."
  (:require [calva-bd.print :as print]))

;; Even to print nothing of a sequence, the server takes its first item. This does so before the limits are bound.
(add-watch #'*1 ::first-item (fn [_ _ _ value] (when (seq? value) (seq value))))

(deftype Text [text history]
  IPrintWithWriter
  ;; The server prints a value after it has made it *1, so this is the moment to take that back.
  (-pr-writer [_ writer _]
    (doseq [[v value] history] (alter-var-root v (constantly value)))
    (-write writer text)))

(defn as-text
  "A value that prints as the text, and leaves *1, *2 and *3 as they are now."
  [text]
  (->Text text {#'*1 *1, #'*2 *2, #'*3 *3}))

(defn last-result [limits]
  (if (instance? js/Promise *1)
    (let [history (.-history (as-text ""))]
      (.then *1 #(->Text (print/limited % limits) history)))
    (as-text (print/limited *1 limits))))
